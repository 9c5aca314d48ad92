"""The diagrams of chapters 8 to 12."""

from itertools import pairwise

from attncourse.figures.colours import KEY, MUTED, QUERY, VALUE, WEIGHT
from tools.canvas import Box, Canvas


def grid(canvas: Canvas, x: float, y: float, size: float, shaded: list[list[bool]]) -> None:
    """A table of weights with its top left cell at (x, y)."""
    for i, row in enumerate(shaded):
        for j, on in enumerate(row):
            canvas.box(
                x + size * j, y + size * i, "", WEIGHT if on else "#d8d8d8", size - 3, size - 3, "" if on else "white"
            )


def four_repairs() -> Canvas:
    canvas = Canvas(250)
    stages = [
        ("embeddings", MUTED),
        ("$q$, $k$, $v$", MUTED),
        ("score", WEIGHT),
        ("softmax", WEIGHT),
        ("weighted\nsum", WEIGHT),
    ]
    boxes = [canvas.box(65 + 152 * n, 50, name, colour, 108, 48) for n, (name, colour) in enumerate(stages)]
    for first, second in pairwise(boxes):
        canvas.arrow(first.right, second.left)
    repairs = (
        (141, 141, "+ positions", "or word order\nis invisible"),
        (295, 445, "÷ $\\sqrt{d}$", "or wide vectors\nfreeze the softmax"),
        (445, 445, "padding mask", "or padding\nleaks in"),
        (595, 445, "causal mask", "or a decoder\nreads its answer"),
    )
    for x, goal, name, why in repairs:
        canvas.route(canvas.box(x, 160, name, width=130).top, (x, 112), (goal, 112), (goal, 54))
        canvas.note(x, 205, why)
    return canvas


def transformer() -> Canvas:
    canvas = Canvas(490)

    def stack(x: float, title: str, words: str, layers: list[tuple[int, str, str]]) -> list[Box]:
        canvas.text(x, 472, words)
        boxes = [canvas.box(x, 425, "embeddings + positions", width=200, height=28)]
        boxes += [canvas.box(x, y, name, colour, 200) for y, name, colour in layers]
        canvas.arrow((x, 460), boxes[0].bottom)
        for lower, upper in pairwise(boxes):
            canvas.arrow(lower.top, upper.bottom)
        side = -1 if x < 370 else 1
        for box in boxes[1:]:
            canvas.route((x, box.y + 36), (x + side * 118, box.y + 36), (x + side * 118, box.y - 30), (x, box.y - 30))
            canvas.note(x + side * 128, box.y, "+")
        canvas.note(x + side * 160, 412, title)
        return boxes

    left = stack(205, "encoder", "turn off the lights", [(350, "self-attention", WEIGHT), (262, "feed-forward", MUTED)])
    layers = [(350, "causal self-attention", WEIGHT), (262, "cross-attention", WEIGHT), (174, "feed-forward", MUTED)]
    right = stack(535, "decoder", "start  बत्तियाँ  बंद", layers)
    states = canvas.box(205, 174, "one vector per word", KEY, 200, fill=VALUE)
    canvas.arrow(left[-1].top, states.bottom)
    for offset, colour in ((-6, KEY), (6, VALUE)):
        corner = 370 - offset
        canvas.route(
            (305, 174 + offset), (corner, 174 + offset), (corner, 262 + offset), (435, 262 + offset), colour=colour
        )
    canvas.note(345, 155, "keys", KEY)
    canvas.note(398, 282, "values", VALUE)
    canvas.note(505, 290, "queries", QUERY)
    logits = canvas.box(535, 90, "logits", width=200, height=28)
    canvas.arrow(right[-1].top, logits.bottom)
    canvas.arrow(logits.top, (535, 44))
    canvas.text(535, 28, "बत्तियाँ  बंद  करो", size=17)
    canvas.note(
        205,
        80,
        "Each side repeats its block.\nA sub-layer normalises its input,\nand its result is added back (+).",
    )
    return canvas


def beam() -> Canvas:
    canvas = Canvas(250)
    start = canvas.box(50, 115, "start", width=70)
    first = [canvas.box(210, y, name, WEIGHT, 110) for y, name in ((60, "the  0.5"), (170, "a  0.4"))]
    seconds = (
        (30, 0, "the lamp  0.20", WEIGHT),
        (85, 0, "the fan  0.15", MUTED),
        (145, 1, "a light  0.36", WEIGHT),
        (200, 1, "a fan  0.04", MUTED),
    )
    for box in first:
        canvas.arrow(start.right, box.left)
    for y, parent, name, colour in seconds:
        canvas.arrow(first[parent].right, canvas.box(420, y, name, colour, 150).left)
    for y, words in (
        (30, "kept; greedy decoding ends here"),
        (85, "dropped"),
        (145, "kept, and now the best"),
        (200, "dropped"),
    ):
        canvas.note(505, y, words, align="left")
    canvas.note(315, 238, "A beam of 2. Each number is the probability of the whole beginning.")
    return canvas


def two_halves() -> Canvas:
    canvas = Canvas(270)
    panels = (
        (130, "BERT: an encoder", "fills in hidden words", False),
        (500, "GPT-2: a decoder", "predicts the next token", True),
    )
    for x, title, task, causal in panels:
        canvas.text(x + 60, 20, title, size=18)
        canvas.note(x + 60, 44, task)
        grid(canvas, x, 105, 40, [[j <= i or not causal for j in range(4)] for i in range(4)])
        for n, word in enumerate(["turn", "off", "the", "lights"]):
            canvas.note(x + 40 * n, 74, word, KEY)
            canvas.note(x - 26, 105 + 40 * n, word, QUERY, "right")
        canvas.note(x + 60, 258, "a causal mask" if causal else "every token sees every token")
    return canvas


def three_tables() -> Canvas:
    canvas = Canvas(250)
    panels = (
        ("Plain", "holds every score at once", lambda i, j: True),
        ("With a cache", "one new row for each token", lambda i, j: i == 5),
        ("Tiled", "holds one tile at a time", lambda i, j: i // 2 == 1 and j // 2 == 1),
    )
    for n, (title, note, shaded) in enumerate(panels):
        x = 85 + 235 * n
        canvas.text(x + 65, 18, title, size=18)
        canvas.note(x + 65, 44, "keys", KEY)
        canvas.note(x - 18, 135, "queries" * (n == 0), QUERY, "right")
        grid(canvas, x + 4, 70, 26, [[shaded(i, j) for j in range(6)] for i in range(6)])  # type: ignore[no-untyped-call]
        canvas.note(x + 65, 232, note)
    return canvas
