"""One household command, in English and in Hindi. The grammar is model-written; no native speaker has reviewed it.

A pattern is written in both languages. Words with the same mark after a colon translate each other, and a word with
no mark has no partner. `{kind}` is a noun phrase of that kind, and `[off:p]` is a particle that may follow the object.
"""

import re
from random import Random

from attncourse.corpora import lexicon
from attncourse.corpora.pairs import Pair

Marked = tuple[str, str]  # English and Hindi, with their marks

PATTERNS: tuple[Marked, ...] = (
    ("turn:v [on:p] {device}", "{device} चालू:p करो:v"),
    ("turn:v [off:p] {device}", "{device} बंद:p करो:v"),
    ("switch:v [on:p] {device}", "{device} चालू:p करो:v"),
    ("switch:v [off:p] {device}", "{device} बंद:p करो:v"),
    ("turn:v [on:p] {device} in:q {room}", "{room} में:q {device} चालू:p करो:v"),
    ("turn:v [off:p] {device} in:q {room}", "{room} में:q {device} बंद:p करो:v"),
    ("turn:v [up:v] {level}", "{level} बढ़ाओ:v"),
    ("turn:v [down:v] {level}", "{level} घटाओ:v"),
    ("turn:v the page:n", "पन्ना:n पलटो:v"),
    ("turn:v the key:n", "चाबी:n घुमाओ:v"),
    ("open:v {opening}", "{opening} खोलो:v"),
    ("close:v {opening}", "{opening} बंद:v करो:v"),
    ("clean:v {opening}", "{opening} साफ़:v करो:v"),
    ("fix:v {device}", "{device} ठीक:v करो:v"),
    ("play:v {music}", "{music} बजाओ:v"),
    ("play:v {music} in:q {room}", "{room} में:q {music} बजाओ:v"),
    ("play:v {show}", "{show} चलाओ:v"),
    ("play:v {game} with:q {person}", "{person} के:q साथ:q {game} खेलो:v"),
    ("watch:v {show}", "{show} देखो:v"),
    ("put:v {thing} on:q {furniture}", "{thing} {furniture} पर:q रखो:v"),
    ("put:v {thing} in:q {container}", "{thing} {container} में:q रखो:v"),
    ("put:v {thing} under:q {furniture}", "{thing} {furniture} के:q नीचे:q रखो:v"),
    ("put:v {thing} near:q {furniture}", "{thing} {furniture} के:q पास:q रखो:v"),
    ("put:v {thing} behind:q {furniture}", "{thing} {furniture} के:q पीछे:q रखो:v"),
    ("put:v [on:v] {clothing}", "{clothing} पहनो:v"),
    ("take:v [off:v] {clothing}", "{clothing} उतारो:v"),
    ("pick:v [up:v] {thing}", "{thing} उठाओ:v"),
    ("throw:v [away:v] {thing}", "{thing} फेंको:v"),
    ("bring:v {thing} from:q {room}", "{room} से:q {thing} लाओ:v"),
    ("bring:v {drink} for:q {person}", "{person} के:q लिए:q {drink} लाओ:v"),
    ("find:v {thing}", "{thing} ढूँढो:v"),
    ("wash:v {washable}", "{washable} धोओ:v"),
    ("buy:v {number} {groceries}", "{number} {groceries} खरीदो:v"),
    ("make:v {meal}", "{meal} बनाओ:v"),
    ("make:v {meal} for:q {person}", "{person} के:q लिए:q {meal} बनाओ:v"),
    ("read:v {text}", "{text} पढ़ो:v"),
    ("send:v {post} to:q {person}", "{person} को:q {post} भेजो:v"),
    ("show:v {post} to:q {person}", "{person} को:q {post} दिखाओ:v"),
    ("call:v {person}", "{person} को फ़ोन:v करो:v"),
    ("call:v a:d taxi:n", "एक:d टैक्सी:n बुलाओ:v"),
    ("wake:v [up:v] {person}", "{person} को जगाओ:v"),
    ("book:v a:d {booking}", "एक:d {booking} बुक:v करो:v"),
    ("light:v {flame}", "{flame} जलाओ:v"),
    ("ring:v the bell:n", "घंटी:n बजाओ:v"),
    ("water:v {plant}", "{plant} में पानी:v डालो:v"),
    ("set:v an alarm:n for:q {number}", "{number} बजे का:q अलार्म:n लगाओ:v"),
    ("set:v a timer:n for:q {number} minutes:m", "{number} मिनट:m का:q टाइमर:n लगाओ:v"),
)

TIMES: tuple[Marked, ...] = (  # last in English, first in Hindi
    ("now:t", "अभी:t"),
    ("today:t", "आज:t"),
    ("tomorrow:t", "कल:t"),
    ("tonight:t", "आज:t रात:t"),
    ("again:t", "दोबारा:t"),
)

# For each kind of noun: the words that may open its phrase, and the adjectives that suit it.
_OWNED = ("the", "the", "my", "our")
_LOOKS = ("big", "small", "new", "old", "blue", "black", "red", "white")
MODIFIERS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    **dict.fromkeys(("thing", "washable", "clothing"), (_OWNED, _LOOKS)),
    **dict.fromkeys(("device", "opening"), (("the",), _LOOKS[:4])),
    **dict.fromkeys(("room", "furniture", "container", "level", "flame", "plant"), (("the",), ())),
    **dict.fromkeys(("number", "groceries", "game", "booking"), (("",), ())),
    **dict.fromkeys(("text", "show"), (_OWNED, ("new", "old"))),
    "post": (("the",), ("new", "old")),
    "person": (("my", "our"), ()),
    "music": (("",), ("light", "new", "old")),
    "meal": (("",), ("light", "hot")),
    "drink": (("",), ("cold", "hot")),
}
_NOUNS = {kind: lexicon.of_kind(kind) for kind in MODIFIERS}


def clause(rng: Random) -> Pair:
    """Draw one command, with the links between its words."""
    english, hindi = rng.choice(PATTERNS)
    if rng.random() < 0.5:  # turn off the lights -> turn the lights off
        english = re.sub(r"(\[\S+\]) (\{\w+\})", r"\2 \1", english)
    english = english.replace("[", "").replace("]", "")
    kinds = re.findall(r"\{(\w+)\}", english)
    phrases = {kind: _noun_phrase(kind, rng, may_name_room="room" not in kinds) for kind in kinds}
    english = english.format(**{kind: phrase[0] for kind, phrase in phrases.items()})
    hindi = hindi.format(**{kind: phrase[1] for kind, phrase in phrases.items()})
    if rng.random() < 0.15:
        time = rng.choice(TIMES)
        english, hindi = f"{english} {time[0]}", f"{time[1]} {hindi}"
    if rng.random() < 0.08:  # the Hindi "don't" stands just before the verb
        rest, verb = hindi.rsplit(" ", 1)
        english, hindi = f"do not:x {english}", f"{rest} मत:x {verb}"
    if rng.random() < 0.1:
        english, hindi = f"please:k {english}", f"कृपया:k {hindi}"
    return unmark(english, hindi)


def unmark(english: str, hindi: str) -> Pair:
    """Turn the marks into links."""
    source = [word.partition(":") for word in english.split()]
    target = [word.partition(":") for word in hindi.split()]
    links = [(i, j) for i, t in enumerate(target) for j, s in enumerate(source) if t[2] and t[2] == s[2]]
    return Pair(" ".join(s[0] for s in source), " ".join(t[0] for t in target), tuple(links))


def _noun_phrase(kind: str, rng: Random, *, may_name_room: bool) -> Marked:
    openers, adjectives = MODIFIERS[kind]
    noun, opener = rng.choice(_NOUNS[kind]), rng.choice(openers)
    english, hindi = [opener], []
    if opener in ("my", "our"):
        english, hindi = [f"{opener}:{kind}-owner"], [f"{lexicon.agreeing(opener, noun)}:{kind}-owner"]
    if may_name_room and kind in ("device", "opening") and rng.random() < 0.35:  # the kitchen lights
        room = rng.choice(_NOUNS["room"])
        english.append(f"{room.english}:room")
        hindi += [f"{room.hindi}:room", lexicon.agreeing("of", noun)]
    elif adjectives and rng.random() < 0.5:
        adjective = rng.choice(adjectives)
        english.append(f"{adjective}:{kind}-adjective")
        hindi.append(f"{lexicon.agreeing(adjective, noun)}:{kind}-adjective")
    return " ".join([*english, f"{noun.english}:{kind}"]), " ".join([*hindi, f"{noun.hindi}:{kind}"])
