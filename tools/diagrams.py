"""Draw each chapter's diagram into notebooks/diagrams: `python -m tools.diagrams`."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from attncourse.corpora.lexicon import gloss, romanise
from attncourse.figures.colours import KEY, MUTED, QUERY, VALUE, WEIGHT
from attncourse.workspace import course_notebooks
from tools.canvas import Box, Canvas
from tools.transformer_diagrams import beam, four_repairs, three_tables, transformer, two_halves

ENGLISH = ["turn", "off", "the", "lights"]
HINDI = ["बत्तियाँ", "बंद", "करो"]


def hindi_word(canvas: Canvas, x: float, y: float, word: str) -> None:
    canvas.text(x, y, word, size=17)
    canvas.note(x, y + 28, f"{romanise(word)}\n({gloss(word)})")


def states(canvas: Canvas, left: float, y: float, gap: float, colour: str = KEY, fill: str = VALUE) -> list[Box]:
    """The four encoder states, each over its word."""
    for j, word in enumerate(ENGLISH):
        canvas.text(left + gap * j, y + 32, word)
    return [canvas.box(left + gap * j, y, f"$h_{j + 1}$", colour, 46, fill=fill) for j in range(4)]


def encoder_decoder() -> Canvas:
    canvas = Canvas(270)
    encoder = [canvas.box(40 + 70 * j, 140, f"$h_{j + 1}$", width=44) for j in range(4)]
    for j, (box, word) in enumerate(zip(encoder, ENGLISH, strict=True)):
        canvas.arrow(canvas.box(box.x, 197, f"$x_{j + 1}$", width=44, height=26).top, box.bottom)
        canvas.text(box.x, 226, word)
    for first, second in pairwise(encoder):
        canvas.arrow(first.right, second.left)
    context = canvas.box(325, 140, "$c$", VALUE, 44, 56)
    canvas.note(325, 88, "the context\nvector", VALUE)
    decoder = [canvas.box(410 + 95 * i, 140, f"$s_{i + 1}$", width=44) for i in range(4)]
    for first, second in pairwise([encoder[-1], context, *decoder]):
        canvas.arrow(first.right, second.left)
    for box, read, written in zip(decoder, ["start", *HINDI], [*HINDI, "end"], strict=True):
        canvas.arrow((box.x, 208), box.bottom)
        canvas.text(box.x, 226, read, size=17 if read in HINDI else 15)
        canvas.arrow(box.top, (box.x, 76))
        if written in HINDI:
            hindi_word(canvas, box.x, 26, written)
        else:
            canvas.text(box.x, 50, written)
    canvas.note(145, 254, "the encoder reads English")
    canvas.note(552, 254, "the decoder reads its last word, and writes the next")
    return canvas


def bottleneck() -> Canvas:
    canvas = Canvas(260)
    for y, words in ((70, 4), (190, 45)):
        for side in (-1, 1):
            for j in range(words):
                canvas.box(370 + side * (62 + 6.6 * j), y, "", MUTED, 4, 44)
        context = canvas.box(370, y, "$c$", VALUE, 40, 44)
        canvas.arrow((313, y), context.left)
        canvas.arrow(context.right, (427, y))
        canvas.text(312, y - 42, f"{words} English words go in", align="right")
        canvas.text(
            428,
            y - 42,
            "a short translation comes out" if words == 4 else "a long translation must come out",
            align="left",
        )
        canvas.note(370, y + 40, "96 numbers" if words == 4 else "still 96 numbers", VALUE)
    return canvas


def context_vectors() -> Canvas:
    canvas = Canvas(330)
    encoder = states(canvas, 145, 275, 150, VALUE)
    rows = [[0, 0.1, 0, 0.9], [0.2, 0.8, 0, 0], [0.7, 0.3, 0, 0]]  # the weights that chapter 3 picks
    for i, (word, weights) in enumerate(zip(HINDI, rows, strict=True)):
        context = canvas.box(190 + 180 * i, 110, f"$c_{i + 1}$", VALUE)
        hindi_word(canvas, context.x, 16, word)
        canvas.arrow(context.top, (context.x, 64))
        for box, weight in zip(encoder, weights, strict=True):
            if weight:
                canvas.arrow(box.top, context.bottom, WEIGHT, 0.4 + 6 * weight, style="-")
    canvas.note(12, 110, "one context\nvector per step", VALUE, "left")
    canvas.note(12, 195, "thicker line,\nlarger weight $\\alpha_{ij}$", WEIGHT, "left")
    canvas.note(12, 275, "one state\nper word", VALUE, "left")
    return canvas


def attention_stack(canvas: Canvas, x: float, y: float, width: float, output: str, score: str) -> tuple[Box, Box, Box]:
    """Score, softmax and weighted sum, upwards from y. Returns the score, the sum and the output."""
    labels = (score, "softmax", "weighted sum")
    steps = [canvas.box(x, y - 52 * n, label, WEIGHT, width, 30) for n, label in enumerate(labels)]
    result = canvas.box(x, y - 158, output, VALUE, 64)
    for lower, upper in pairwise([*steps, result]):
        canvas.arrow(lower.top, upper.bottom, WEIGHT)
    return steps[0], steps[2], result


def decoder_step(score: str) -> tuple[Canvas, Box, Box, Box, Box]:
    """What a Bahdanau step and a Luong step share. Returns the score, the context, and the old and new states."""
    canvas = Canvas(390)
    encoder = states(canvas, 90, 330, 72)
    scoring, total, context = attention_stack(canvas, 198, 250, 262, "$c_i$", score)
    for box in encoder:
        canvas.arrow(box.top, (box.x, scoring.bottom[1]), KEY)
    canvas.note(198, 290, "keys", KEY)
    canvas.route(encoder[0].left, (30, 330), (30, total.y), total.left, colour=VALUE)
    canvas.note(34, total.y - 28, "values", VALUE)
    canvas.text(590, 362, "last word, $w_{i-1}$")
    canvas.text(590, 24, "next word, $w_i$")
    return canvas, scoring, context, Box(450, 300, 64, 32), Box(590, 300, 64, 32)


def decoder_states(canvas: Canvas, old: Box, new: Box, query: Box) -> None:
    for box, label in ((old, "$s_{i-1}$"), (new, "$s_i$")):
        canvas.box(box.x, box.y, label, QUERY if box is query else MUTED, box.width)
    canvas.arrow(old.right, new.left)
    canvas.arrow((new.x, 350), new.bottom)


def bahdanau() -> Canvas:
    canvas, scoring, context, old, new = decoder_step("$\\tanh(s_{i-1} W_a + h_j U_a) \\cdot v_a$")
    decoder_states(canvas, old, new, query=old)
    canvas.route(old.top, (old.x, scoring.y), scoring.right, colour=QUERY)
    canvas.note(415, scoring.y - 24, "1. ask with the\nprevious state", QUERY)
    output = canvas.box(590, context.y, "output layer", width=120)
    canvas.arrow(context.right, output.left, VALUE)
    canvas.route((495, context.y), (495, 150), (570, 150), (570, new.top[1]), colour=VALUE)
    canvas.note(486, 140, "2. update the state,\nusing the context", VALUE, "right")
    canvas.arrow((605, new.top[1]), (605, output.bottom[1]))
    canvas.arrow(output.top, (590, 38))
    canvas.note(660, context.y, "3. write", align="left")
    return canvas


def luong() -> Canvas:
    canvas, scoring, context, old, new = decoder_step("$s_i \\cdot h_j$")
    decoder_states(canvas, old, new, query=new)
    canvas.note(505, 330, "1. update the state")
    canvas.route((570, new.top[1]), (570, scoring.y), scoring.right, colour=QUERY)
    canvas.note(450, scoring.y - 14, "2. ask with the current state", QUERY)
    output = canvas.box(590, context.y, "$\\tilde{s}_i$", width=64)
    canvas.arrow(context.right, output.left, VALUE)
    canvas.note(420, context.y - 14, "3. combine the two, and write")
    canvas.arrow((605, new.top[1]), (605, output.bottom[1]))
    canvas.arrow(output.top, (590, 38))
    following = canvas.box(700, 300, "$s_{i+1}$", width=60)
    canvas.arrow(new.right, following.left)
    canvas.route(output.right, (700, output.y), following.top)
    canvas.note(692, 190, "input\nfeeding\n(optional)", align="right")
    return canvas


def self_attention() -> Canvas:
    canvas = Canvas(430)
    scoring = canvas.box(410, 205, "score: $q_\\mathrm{turn} \\cdot k_j$", WEIGHT, 600, 30)
    softmax = canvas.box(410, 150, "softmax", WEIGHT, 200, 30)
    total = canvas.box(410, 95, "weighted sum of the values", WEIGHT, 600, 30)
    result = canvas.box(410, 36, "$y_\\mathrm{turn}$", VALUE, 70)
    for lower, upper in pairwise([scoring, softmax, total, result]):
        canvas.arrow(lower.top, upper.bottom, WEIGHT)
    for j, word in enumerate(ENGLISH):
        x = 170 + 156 * j
        embedding = canvas.box(x, 385, f"$x_\\mathrm{{{word}}}$", width=70)
        for offset, name, colour in ((-46, "q", QUERY), (0, "k", KEY), (46, "v", VALUE)):
            box = canvas.box(x + offset, 305, f"${name}$", colour, 36)
            canvas.arrow(embedding.top, box.bottom, colour)
            if name == "k" or (name, j) == ("q", 0):
                canvas.arrow(box.top, (box.x, scoring.bottom[1]), colour)
            if name == "v":
                canvas.route(box.top, (box.x, 255), (728, 255), (728, total.y), total.right, colour=VALUE)
    canvas.note(10, 385, "embeddings", align="left")
    canvas.note(10, 345, "× $W_Q$, $W_K$, $W_V$", align="left")
    canvas.note(10, 305, "query, key,\nvalue", align="left")
    canvas.note(115, 255, "only this\nword's query", QUERY, "right")
    return canvas


def side_by_side() -> Canvas:
    canvas = Canvas(440)

    def sentence(x: float, words: Sequence[str], caption: str, width: float) -> Box:
        canvas.note(x, 412, caption)
        return canvas.box(x, 378, " ".join(words), width=width, height=36)

    english = sentence(265, ENGLISH, "English, from the encoder", 170)
    alone = sentence(555, ENGLISH, "one sentence", 170)
    panels = (
        (185, "Luong attention", "between two sequences", "$c_i$", sentence(85, HINDI, "Hindi so far", 130), english),
        (555, "Self-attention", "within one sequence", "$y_i$", alone, alone),
    )
    for x, title, subtitle, output, asks, answers in panels:
        canvas.text(x, 20, title, size=18)
        canvas.note(x, 42, subtitle)
        scoring, total, _ = attention_stack(canvas, x, 240, 150, output, "score")
        query, key, value = (
            canvas.box(x + offset, 305, name, colour, 80)
            for offset, name, colour in ((-100, "queries", QUERY), (20, "keys", KEY), (120, "values", VALUE))
        )
        for source, box, colour in ((asks, query, QUERY), (answers, key, KEY), (answers, value, VALUE)):
            canvas.arrow(source.top, box.bottom, colour, 3 if box is query else 1.1)
        canvas.route(query.top, (query.x, scoring.y), scoring.left, colour=QUERY)
        canvas.arrow(key.top, (key.x, scoring.bottom[1]), KEY)
        canvas.route(value.top, (value.x, total.y), total.right, colour=VALUE)
    canvas.arrow((375, 12), (375, 428), "#cccccc", style="-")
    return canvas


DIAGRAMS: tuple[Callable[[], Canvas], ...] = (
    encoder_decoder,
    bottleneck,
    context_vectors,
    bahdanau,
    luong,
    self_attention,
    side_by_side,
    four_repairs,
    transformer,
    beam,
    two_halves,
    three_tables,
)

if __name__ == "__main__":
    for draw in DIAGRAMS:
        draw().save(course_notebooks() / "diagrams" / f"{draw.__name__.replace('_', '-')}.svg")
