import pytest
from playwright.sync_api import expect

from attncourse import Translator
from attncourse.exercises import catalogue

pytestmark = pytest.mark.extra
expect.set_options(timeout=90_000)


def test_the_translator(site, page):
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    page.goto(site[1] + "book/translate.html", wait_until="networkidle")
    assert not any("/runtime/" in url for url in requests)
    assert sum(path.stat().st_size for path in site[0].glob("_build/html/_static/runtime/*")) <= 35e6

    def translate(text, status):
        page.get_by_label("An English sentence").fill(text)
        page.get_by_role("button", name="Translate").click()
        expect(page.locator("#translator [role=status]")).to_contain_text(status)

    sentence = "I want to buy a new car for my brother"
    translate(sentence, "Done")
    expected = [
        Translator.load(f"hindi-{it}").translate(sentence).translation for it in ("fixed", "luong", "transformer")
    ]
    assert page.locator(".translation").all_inner_texts() == expected
    page.get_by_label("encoder").check()
    assert page.locator("#translator table").last.locator("th[scope=row]").all_inner_texts() == sentence.lower().split()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    translate("<b>quokka</b> $x$", "<b>quokka<")
    assert page.locator("#translator [role=status] b, #translator .katex").count() == 0
    translate("open " * 251, "251 words")
    translate(" ", "no words")
    assert page.faults == []


def test_an_exercise_is_checked_stopped_kept_and_graded(site, page, cli, tmp_path):
    page.goto(site[1] + "notebooks/exercises/03-context-vectors.html")
    exercise, editor = catalogue.find("softmax"), page.locator("#editor-softmax")

    def check(code, verdict):
        editor.get_by_role("textbox").fill(code)
        editor.get_by_role("button", name="Check").click()
        expect(editor.get_by_role("status")).to_contain_text(verdict)

    assert editor.get_by_role("textbox").input_value() == exercise.stub
    check(exercise.wrong(exercise.mistakes[0]), exercise.mistakes[0].cause)
    check("def softmax(scores)\n    pass", "Look at line 1")
    check("while True: pass", "Running")
    editor.get_by_role("button", name="Stop").click()
    expect(editor.get_by_role("status")).to_contain_text("Stopped")
    check(exercise.solution + "print('<b>mine</b>')", "<b>mine</b>")
    page.reload()
    expect(page.locator("#in-page")).to_contain_text("1 of 4 passed")
    assert editor.get_by_role("textbox").input_value().startswith(exercise.solution)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my answers").click()
    download.value.save_as(tmp_path / "mine.ipynb")
    assert cli("grade", tmp_path / "mine.ipynb").out.endswith("mine: 1 of 4 passed (3 not started)\n")
    assert page.faults == []


def test_every_numpy_exercise_has_an_editor_and_passes_in_the_page(site, page):
    for sheet in catalogue.course_sheets():
        page.goto(f"{site[1]}notebooks/exercises/{sheet.name}.html")
        names = [f"editor-{it.name}" for it in sheet.exercises if not it.torch]
        assert page.locator(".editor").evaluate_all("editors => editors.map(it => it.id)") == names
    run = """async (request) => {
        const python = await import("../../_static/live/python.js");
        return python.call(request, document.createElement("p"));
    }"""
    for exercise in catalogue.exercises().values():
        if not exercise.torch:
            result = page.evaluate(run, ["try_answer", exercise.name, exercise.solution])
            assert result["status"] == "passed" and bool(result["printed"]) == bool(exercise.measure), result


def test_a_failed_download_says_so_and_can_be_tried_again(site, page):
    model = site[0] / "_build/html/_static/runtime/hindi-luong.json"
    page.goto(site[1] + "book/translate.html")
    moved = model.rename(model.with_suffix(".away"))
    try:
        page.get_by_role("button", name="Translate").click()
        expect(page.locator("#translator [role=status]")).to_contain_text("could not be loaded")
    finally:
        moved.rename(model)
    page.get_by_role("button", name="Translate").click()
    expect(page.locator(".translation")).to_have_count(3)
