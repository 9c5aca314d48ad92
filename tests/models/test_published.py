import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from attncourse import CourseError
from attncourse.models.published import NAMES, load_model, look_inside


@pytest.mark.extra
@pytest.mark.parametrize("name", NAMES)
def test_attend_gives_the_librarys_weights_in_every_layer_and_head(name):
    inside = look_inside(load_model(name), "Light travels fast, so turn off the lights <b>now</b>. बंद करो")
    assert inside.weights.shape[:2] == (12, 12) and (inside.weights - inside.theirs).abs().max() < 1e-5
    with pytest.raises(CourseError, match="1 to 128 tokens"):
        look_inside(load_model(name), "word " * 200)


def test_without_the_extra_or_a_network_it_says_what_to_do(monkeypatch):
    offline = Mock(from_pretrained=Mock(side_effect=OSError))
    for module, cure in (
        (None, "pip install transformers"),
        (SimpleNamespace(logging=Mock(), AutoModel=offline), "connection"),
    ):
        monkeypatch.setitem(sys.modules, "transformers", module)
        with pytest.raises(CourseError, match=cure) as caught:
            load_model.__wrapped__("bert")
        assert caught.value._render_traceback_() == [str(caught.value)]
