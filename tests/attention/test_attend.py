import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from attncourse import CourseError, attend, by_hand
from attncourse.attention import Additive, General, PredictedCentre, SelfAttention, dot, local_m, local_p, scaled_dot

sizes = st.lists(st.integers(2, 9), min_size=5, max_size=5, unique=True)  # B, T, S, d, e: all different
seeds = st.integers(0, 10_000)
score_names = st.sampled_from(["dot", "scaled dot", "general", "additive", "concat"])


def array(tensor):
    return tensor.detach().double().numpy()


def case(shape, seed, name):
    """Random inputs and a mask, with a torch score and its NumPy twin."""
    B, T, S, d, e = shape
    torch.manual_seed(seed)
    query_width = d if "dot" in name else d + 9
    inputs = [torch.randn(size, dtype=torch.float64) for size in ((B, T, query_width), (B, S, d), (B, S, e))]
    general, additive = General(query_width, d).double(), Additive(query_width, d, 11).double()
    W_a, U_a, v_a = map(array, (additive.W_a, additive.U_a, additive.v_a))
    scores = {
        "dot": (dot, by_hand.dot),
        "scaled dot": (scaled_dot, by_hand.scaled_dot),
        "general": (general, by_hand.general(array(general.W_a))),
        "additive": (additive, by_hand.additive(W_a, U_a, v_a)),
        "concat": (additive, by_hand.concat(np.vstack([W_a, U_a]), v_a)),
    }
    return *inputs, torch.rand(B, T, S) < 0.6, *scores[name]


def assert_same(result, item, expected):
    for ours, theirs in zip(result, expected, strict=True):
        np.testing.assert_allclose(array(ours[item]), theirs, atol=1e-6)


@given(sizes, seeds, score_names, st.booleans())
def test_equals_the_numpy_loops_for_each_item_alone(shape, seed, name, masked):
    q, k, v, mask, score, twin = case(shape, seed, name)
    result = attend(q, k, v, score=score, mask=mask if masked else None)
    for b in range(len(q)):
        alone = by_hand.attend(*map(array, (q[b], k[b], v[b])), score=twin, mask=mask[b].numpy() if masked else None)
        assert_same(result, b, alone)


@given(sizes, seeds, score_names)
def test_rows_sum_to_one_and_masked_weights_are_exactly_zero(shape, seed, name):
    q, k, v, mask, score, _ = case(shape, seed, name)
    weights = attend(q, k, v, score=score, mask=mask).weights
    assert_close(weights.sum(-1), mask.any(-1).double())
    assert (weights[~mask] == 0).all() and (weights[mask] > 0).all()


@given(sizes, seeds, score_names)
def test_weights_follow_the_keys(shape, seed, name):
    q, k, v, _, score, _ = case(shape, seed, name)
    before, order = attend(q, k, v, score=score), torch.arange(k.shape[1]).roll(1)
    after = attend(q, k[:, order], v[:, order], score=score)
    assert_close(after.weights, before.weights[..., order])
    assert_close(after.context, before.context)
    k[:, 0] += 1
    assert not torch.allclose(attend(q, k, v, score=score).weights, before.weights)


def test_equals_torch_fused_attention_with_heads():
    q, k, v, mask = (
        torch.randn(2, 3, 4, 6),
        torch.randn(2, 3, 5, 6),
        torch.randn(2, 3, 5, 7),
        torch.ones(4, 5).tril() > 0,
    )
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, attn_mask=mask)
    assert_close(attend(q, k, v, score=scaled_dot, mask=mask).context, expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_a_fully_masked_row_gives_zeros_and_finite_gradients(dtype):
    q, k, v = (torch.randn(size, dtype=dtype, requires_grad=True) for size in ((2, 4), (3, 4), (3, 5)))
    context, weights = attend(q, k, v, mask=torch.tensor([[True, False, True], [False] * 3]))
    context.sum().backward()
    assert not context[1].any() and not weights[1].any()
    assert all(tensor.grad.isfinite().all() for tensor in (q, k, v))


def test_huge_scores_neither_overflow_nor_leak_past_the_mask():
    q, k = torch.tensor([[1e6]]), torch.tensor([[-1e6], [-2e6], [1e6]])
    assert attend(q, k, k, mask=torch.tensor([[True, True, False]])).weights.tolist() == [[1, 0, 0]]
    assert by_hand.softmax(np.array([1000.0, 1000.0])).tolist() == [0.5, 0.5]


def test_masks_broadcast_along_the_right_axis_when_all_sizes_are_equal():
    x, table = torch.randn(3, 3, 3), torch.ones(3, 3).tril() > 0
    assert torch.equal(attend(x, x, x, mask=table).weights > 0, table[None].expand(3, 3, 3))
    assert torch.equal(attend(x, x, x, mask=table[:, None]).weights > 0, table[:, None].expand(3, 3, 3))


@pytest.mark.parametrize("shape", [(5,), (2, 5), (1, 5), (5, 3), (2, 5, 3), (2, 5, 1), (1, 2, 3, 5), ()])
def test_a_mask_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(CourseError, match="does not fit"):
        attend(torch.randn(2, 3, 4), torch.randn(2, 5, 4), torch.randn(2, 5, 6), mask=torch.ones(shape) > 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mask": torch.ones(3, 5)}, "boolean"),
        ({"mask": np.ones((3, 5), dtype=bool)}, "boolean"),
        ({"query": np.ones((3, 4))}, "torch tensor"),
        ({"query": torch.ones(4)}, "a row per vector"),
        ({"key": torch.ones(5, 4, dtype=torch.long)}, "floating-point"),
        ({"key": torch.ones(5, 7)}, "equal widths"),
        ({"value": torch.ones(2, 6)}, "5 keys and 2 values"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(CourseError, match=message):
        attend(**{"query": torch.ones(3, 4), "key": torch.ones(5, 4), "value": torch.ones(5, 6)} | change)


@given(sizes, seeds, score_names, st.integers(1, 4))
def test_local_windows_equal_the_numpy_loops(shape, seed, name, radius):
    q, k, v, _, score, twin = case(shape, seed, name)
    predictor, length = PredictedCentre(q.shape[-1], 10).double(), k.shape[1]
    torch.nn.init.normal_(predictor.v_p)
    monotonic = local_m(q, k, v, radius=radius, score=score)
    predictive = local_p(q, k, v, radius=radius, centre=predictor(q, torch.tensor([[length]])), score=score)
    for b in range(len(q)):
        inputs = [array(tensor[b]) for tensor in (q, k, v)]
        centre = [
            by_hand.predicted_centre(row, array(predictor.W_p), array(predictor.v_p), length) for row in inputs[0]
        ]
        assert_same(monotonic, b, by_hand.local_m(*inputs, radius=radius, score=twin))
        assert_same(predictive, b, by_hand.local_p(*inputs, radius=radius, centre=centre, score=twin))
    assert (predictive.weights.sum(-1) < 1).all()


def test_an_empty_window_is_zero_and_the_bell_passes_a_gradient_to_the_centre():
    q, k = torch.randn(2, 4, requires_grad=True), torch.randn(5, 4)
    centre = torch.tensor([1.3, 40.0], requires_grad=True)
    context = local_p(q, k, k, radius=2, centre=centre).context + local_m(q, k, k, radius=2, first_step=6).context
    context.sum().backward()
    assert not context[1].any()
    assert q.grad.isfinite().all() and centre.grad[0] != 0 and centre.grad[1] == 0


def test_a_window_refuses_a_bad_mask_or_radius():
    q, k = torch.randn(2, 3, 4), torch.randn(2, 5, 4)
    with pytest.raises(CourseError, match="does not fit"):
        local_m(q, k, k, radius=2, mask=torch.ones(5) > 0)
    with pytest.raises(CourseError, match="radius"):
        local_m(q, k, k, radius=0)


@given(sizes, seeds)
def test_self_attention_equals_the_numpy_loops_and_ignores_order(shape, seed):
    B, S, width, key_width, value_width = shape
    torch.manual_seed(seed)
    layer, x = SelfAttention(width, key_width, value_width).double(), torch.randn(B, S, width).double()
    result, order = layer(x), torch.randperm(S)
    assert_same(result, 0, by_hand.self_attention(*map(array, (x[0], layer.W_Q, layer.W_K, layer.W_V))))
    assert_close(layer(x[:, order]).context, result.context[:, order])


def test_self_attention_equals_torch_multihead_attention():
    ours, theirs = (
        SelfAttention(7, 7, 7, score=scaled_dot),
        torch.nn.MultiheadAttention(7, 1, False, False, batch_first=True),
    )
    weights = torch.cat([ours.W_Q.T, ours.W_K.T, ours.W_V.T])
    theirs.load_state_dict({"in_proj_weight": weights, "out_proj.weight": torch.eye(7)})
    x, real = torch.randn(2, 5, 7), torch.arange(5) < torch.tensor([[5], [3]])
    assert_close(tuple(ours(x, real[:, None])), theirs(x, x, x, key_padding_mask=~real))
