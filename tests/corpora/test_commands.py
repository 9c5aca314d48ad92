import hashlib
import unicodedata
from itertools import combinations

import pytest

from attncourse import corpora
from attncourse.corpora import commands, lexicon
from attncourse.corpora.text import words_of


@pytest.fixture(scope="module")
def corpus():
    return commands.load()


@pytest.fixture(scope="module")
def clauses():
    return {pair.source: pair for pair in commands.one_clause().pairs("all")}


@pytest.mark.parametrize(
    ("english", "hindi"),
    [
        ("turn off the lights", "बत्तियाँ बंद करो"),
        ("turn the lights off", "बत्तियाँ बंद करो"),
        ("turn on the light", "बत्ती चालू करो"),
        ("play light music", "हल्का संगीत बजाओ"),
        ("play light songs", "हल्के गाने बजाओ"),
        ("make light tea", "हल्की चाय बनाओ"),
        ("call my brother", "मेरे भाई को फ़ोन करो"),
        ("call my sister", "मेरी बहन को फ़ोन करो"),
        ("do not turn the page", "पन्ना मत पलटो"),
        ("please light the stove", "कृपया चूल्हा जलाओ"),
    ],
)
def test_order_agreement_particles_and_senses(clauses, english, hindi):
    assert clauses[english].target == hindi


def test_links_and_glosses(clauses):
    assert clauses["turn the lights off"].links == ((0, 2), (1, 3), (2, 0))
    assert commands.glosses(clauses["turn off the lights"]) == ["करो", "बंद", "∅", "बत्तियाँ"]


def test_links_stay_true_in_long_sentences(corpus):
    for pair in corpus.pairs("test"):
        english, hindi = pair.source.split(), pair.target.split()
        for i, j in pair.links:
            word = lexicon.WORDS[hindi[i]]
            if word.kinds and english[j] not in ("call", "water"):  # "call" is "phone do"; "water" is "water pour"
                assert word.english == english[j]


def test_every_length_is_in_every_split_with_one_vocabulary(corpus):
    for split in corpora.SPLITS:
        assert {pair.length for pair in corpus.pairs(split)} == set(range(3, 61))
    everywhere = {word for pair in corpus.pairs("all") for word in pair.source.split()}
    assert len(everywhere) >= 150
    assert everywhere == {word for pair in corpus.pairs("train") if pair.length <= 12 for word in pair.source.split()}


def test_the_lexicon_is_exactly_the_hindi_used(corpus):
    assert {word for pair in corpus.pairs("all") for word in pair.target.split()} == set(lexicon.WORDS)
    for word in lexicon.WORDS.values():
        assert unicodedata.is_normalized("NFC", word.hindi) and word.roman.isascii() and word.english


@pytest.mark.parametrize("load", [commands.load, commands.one_clause])
def test_no_source_is_in_two_splits_and_the_book_examples_are_never_trained_on(load):
    sources = [{pair.source for pair in load().pairs(split)} for split in corpora.SPLITS]
    assert not any(a & b for a, b in combinations(sources, 2))
    assert not sources[0] & {*commands.BOOK_EXAMPLES, *(commands.errands(count)[0] for count in range(1, 10))}


def test_the_corpus_is_the_one_that_the_shipped_models_and_results_came_from(corpus):
    text = "\n".join(f"{pair.source}\t{pair.target}" for pair in corpus.pairs("all"))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "122c768a10038b93"


@pytest.mark.extra
def test_its_hindi_is_attested_in_the_real_corpus():
    def plain(text):  # writers differ over the nukta and the two nasal marks
        return text.replace("\u093c", "").replace("\u0901", "\u0902")

    real = " ".join(" ".join(words_of(plain(pair.target))) for pair in corpora.load("hindi").pairs("all"))
    attested = set(real.split())
    assert sum(plain(word) in attested for word in lexicon.WORDS) / len(lexicon.WORDS) > 0.9
    for phrase in ("बत्तियाँ बंद करो", "चालू करो", "रसोई की", "मेरे भाई को", "का अलार्म लगाओ", "आवाज़ बढ़ाओ"):
        assert plain(phrase) in real
