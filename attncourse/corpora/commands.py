"""The `commands` corpus: the grammar's clauses, joined into sentences of every length from 3 to 60 words."""

from functools import cache
from random import Random

from attncourse.corpora import grammar
from attncourse.corpora.pairs import SPLITS, Corpus, Pair, split_of

CREDIT = "Synthetic: made by a model-written grammar that no native speaker has reviewed."
SHORTEST, LONGEST = 3, 60
DRAWS_PER_LENGTH = 1200
CLAUSE_DRAWS = 20_000
JOINERS = (grammar.unmark("and:j", "और:j"), grammar.unmark("then:j", "फिर:j"))
NO_GLOSS = "∅"

# The book's running examples. No model is trained on them as whole sentences.
BOOK_EXAMPLES = frozenset(
    {
        "turn off the lights",
        "turn the lights off",
        "turn on the light",
        "play light music",
        "light the candle",
        "make light tea",
        "turn the page",
        "take off the shoes",
        "put the book on the table",
        "turn off the lights and open the window",
    }
)

_ERRANDS = (
    ("turn off the lights", "बत्तियाँ बंद करो"),
    ("open the kitchen window", "रसोई की खिड़की खोलो"),
    ("make hot tea for my mother", "मेरी माँ के लिए गरम चाय बनाओ"),
    ("put the book on the table", "किताब मेज़ पर रखो"),
    ("call my brother", "मेरे भाई को फ़ोन करो"),
    ("water the plants", "पौधों में पानी डालो"),
    ("buy six eggs", "छह अंडे खरीदो"),
    ("play light music", "हल्का संगीत बजाओ"),
    ("wash the blue shirt", "नीली कमीज़ धोओ"),
)


def load(longest: int = LONGEST) -> Corpus:
    """All sentences of up to `longest` words. They are the same on every machine."""
    return _corpus([pair for length in range(SHORTEST, longest + 1) for pair in _of_length(length)])


def one_clause() -> Corpus:
    """The distinct single commands from which longer sentences are built."""
    return _corpus(list(_clauses()))


def errands(count: int) -> tuple[str, str]:
    """The book's growing sentence, cut after `count` of its nine commands: English and Hindi."""
    english, hindi = zip(*_ERRANDS[:count], strict=True)
    return " and ".join(english), " और ".join(hindi)


def glosses(pair: Pair) -> list[str]:
    """For each English word, the Hindi that it is linked to."""
    hindi = pair.target.split()
    return [" ".join(hindi[i] for i, j in pair.links if j == word) or NO_GLOSS for word in range(pair.length)]


def clauses_of(hindi: str) -> list[str]:
    """Cut a Hindi sentence at the words that join its commands."""
    for joiner in JOINERS:
        hindi = hindi.replace(f" {joiner.target} ", "|")
    return hindi.split("|")


def _corpus(drawn: list[Pair]) -> Corpus:
    distinct = {pair.source: pair for pair in drawn}
    splits: dict[str, list[Pair]] = {name: [] for name in SPLITS}
    for source, pair in distinct.items():
        splits["test" if source in BOOK_EXAMPLES else split_of(source)].append(pair)
    return Corpus("commands", CREDIT, splits, {"grammar": len(drawn)}, {"repeated": len(drawn) - len(distinct)})


@cache
def _clauses() -> tuple[Pair, ...]:
    rng = Random(0)
    return tuple(grammar.clause(rng) for _ in range(CLAUSE_DRAWS))


@cache
def _fitting(room: int) -> list[Pair]:
    """The clauses that fill `room` words exactly, or leave enough for a joiner and one more command."""
    return [clause for clause in _clauses() if (length := clause.length) == room or length + 1 + SHORTEST <= room]


@cache
def _of_length(length: int) -> tuple[Pair, ...]:
    rng = Random(length)
    return tuple(_sentence(length, rng) for _ in range(DRAWS_PER_LENGTH))


def _sentence(length: int, rng: Random) -> Pair:
    source: list[str] = []
    target: list[str] = []
    links: list[tuple[int, int]] = []

    def add(part: Pair) -> None:
        links.extend([(len(target) + i, len(source) + j) for i, j in part.links])
        source.extend(part.source.split())
        target.extend(part.target.split())

    while len(source) < length:
        if source:
            add(rng.choice(JOINERS))
        add(rng.choice(_fitting(length - len(source))))
    return Pair(" ".join(source), " ".join(target), tuple(links))
