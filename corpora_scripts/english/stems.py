"""Making `stems.tsv`: the open classes from WordNet, with counts from WordNet and MASC."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from corpora_scripts.english import sources, word_lists
from nltk_ext.english.closed import closed_words
from nltk_ext.english.spelling import attach
from nltk_ext.english.stems import PARADIGMS, SUFFIXES, Stem

Table = dict[tuple[str, str], Stem]  # by lemma and class

PER_TAGGED_USE, PER_SENSE, PER_MASC_USE = 10, 3, 4  # MASC's tags are the less reliable
IN_TITLES = 3
FRAMES = {
    "SVOO": {14},
    "SVO": {8, 9, 10, 11},
    "SV": {1, 2, 3},
    "SVOC/A": {5},
    "SVC/A": {6, 7},
}
OTHER_OBJECT_FRAMES = {5, *range(14, 22), 24, 25, 26, 30, 31}
MASC_TAGS = {
    "N": {"base": "NN", "s": "NNS"},
    "V": {"base": "VB VBP", "s": "VBZ", "ed": "VBD", "en": "VBN", "ing": "VBG"},
    "ADJ": {"base": "JJ", "er": "JJR", "est": "JJS"},
    "ADV": {"base": "RB", "er": "RBR", "est": "RBS"},
    "NAME": {"base": "NNP", "s": "NNPS"},
}
_WORD = re.compile(r"[a-z]+(?:[-'.][a-z]+)*\.?")
_ROMAN = re.compile(r"(?=..)l?x{0,3}(?:ix|iv|v?i{0,3})")


def build() -> bytes:
    """The file's content."""
    table, seen = wordnet_stems(), masc_counts()
    add_masc_names(table, seen)
    inflect_verbs(table, seen)
    inflect_nouns(table, seen)
    compare(table)
    fold_inflected_lemmas(table)
    add_masc_stems(table, seen)
    add_masc_counts(table, seen)
    mark_participles(table)
    for lemma in word_lists.PLURAL_NOUNS.split():
        if noun := table.pop((lemma, "N"), None):
            uses = noun.frequency + PER_MASC_USE * seen[lemma, "NNS"]
            table[lemma, "PLURAL"] = Stem(lemma, "PLURAL", uses)
    return text_of(table.values()).encode()


def wordnet_stems() -> Table:
    """A stem for each word and class, with its features."""
    grouped = defaultdict(list)
    for sense in sources.senses():
        lemma = sense.word.lower()
        if _WORD.fullmatch(lemma) and not is_number(lemma) and not lemma.endswith("'s"):
            kind = "NAME" if sense.pos == "N" and sense.word != lemma else sense.pos
            grouped[lemma, kind].append(sense)
    table = {}
    for (lemma, kind), senses in grouped.items():
        uses = sum(PER_SENSE + PER_TAGGED_USE * sense.count for sense in senses)
        tags = "".join(f" {tag}" for tag in features(lemma, kind, senses))
        table[lemma, kind] = Stem(lemma, kind, uses, tags, {})
    for lemma in ("be", "have", "do"):  # the list of function words has all their forms
        del table[lemma, "V"]
    for kind, lemmas in word_lists.MISSING.items():
        for lemma in lemmas.split():
            stem = Stem(lemma, kind, PER_TAGGED_USE, " SVO SV" * (kind == "V"), {})
            table.setdefault((lemma, kind), stem)
    for lemma, kind in product(word_lists.HARD_CH.split(), ("N", "V", "NAME")):
        if (lemma, kind) in table:
            table[lemma, kind].notes["s"] = lemma + "s"
    return table


def is_number(lemma: str) -> bool:
    """Whether this is a numeral, which the analyser reads by itself."""
    parts = [closed_words().get(part) for part in lemma.split("-")]
    is_spelt = len(parts) > 1 and all(own and own.analyses[0][1][:3] == "NUM" for own in parts)
    return is_spelt or bool(_ROMAN.fullmatch(lemma))


def features(lemma: str, kind: str, senses: list[sources.Sense]) -> Iterator[str]:
    """A verb's complements, an adjective's position, or a noun's sort."""
    if kind == "V":
        frames = frozenset().union(*(sense.frames for sense in senses))
        found = [tag for tag, numbers in FRAMES.items() if frames & numbers]
        if not {"SVO", "SV"} & set(found):
            found.append("SVO" if frames & OTHER_OBJECT_FRAMES else "SV")
        yield from sorted(found, key=list(FRAMES).index)
    elif kind == "ADJ":
        positions = {sense.position for sense in senses}
        if positions == {"a"} or lemma in word_lists.ATTRIBUTIVE_ADJECTIVES.split():
            yield "ATTR"
        elif positions == {"p"}:
            yield "PRED"
        if not any(sense.word.islower() for sense in senses):
            yield "CAPITAL"
    elif kind == "N" and lemma in word_lists.MASS_NOUNS.split():
        yield "NOINDEF"
    elif kind == "N" and lemma in word_lists.TIME_NOUNS.split():
        yield "TIME"


def note(stem: Stem, inflection: str, forms: list[str]) -> None:
    """List the forms, unless the spelling rules give just those."""
    if forms != stem.forms(inflection):
        stem.notes[inflection] = ",".join(dict.fromkeys(forms))


def inflect_verbs(table: Table, seen: Counter[tuple[str, str]]) -> None:
    """Sort WordNet's exceptions into the inflections."""
    listed = sources.exceptions("V")
    rows = [row.split() for row in re.split("[;\n]", word_lists.PRINCIPAL_PARTS.strip())]
    rows += [[verb] * 3 for verb in word_lists.UNCHANGED_VERBS.split()]
    rows.sort(key=lambda row: -len(row[0]))
    for (lemma, kind), stem in table.items():
        if kind != "V":
            continue
        forms = [form for form in listed.get(lemma, []) if is_form(form, lemma)]
        ing = [form for form in forms if form.endswith("ing")]
        s = [form for form in forms if form.endswith("s")]
        past = [form for form in forms if form not in ing + s]
        may_be_single = lemma.endswith(("l", "s", "p")) and len(re.findall("[aeiou]+", lemma)) > 1
        may_be_single &= not lemma.endswith(tuple(word_lists.ALWAYS_DOUBLED.split()))
        may_be_single |= lemma in word_lists.ALSO_SINGLE.split()
        if lemma.endswith("o"):
            s += [lemma + "es", *stem.forms("s") * (not lemma.endswith(("go", "do")))]
        note(stem, "s", s + stem.forms("s") * may_be_single or stem.forms("s"))
        note(stem, "ing", stem.forms("ing") * (may_be_single or not ing) + ing)
        is_regular = not past or lemma in word_lists.ALSO_REGULAR.split()
        is_regular |= may_be_single and past[:1] == [lemma + lemma[-1] + "ed"]
        is_regular |= any(seen[attach(lemma, "ed"), tag] > 1 for tag in ("VBD", "VBN")) and (
            len(lemma) > 5
        )
        parts = [stem.forms("ed") * is_regular + past] * 2
        for base, *own in rows:
            if lemma.endswith(base):
                prefixed = [[lemma[: -len(base)] + f for f in part.split(",")] for part in own]
                irregular = set(prefixed[0] + prefixed[1]) - set(stem.forms("ed"))
                if lemma == base or irregular & set(past):
                    parts = prefixed
                    break
        note(stem, "ed", parts[0])
        note(stem, "en", parts[1])


def inflect_nouns(table: Table, seen: Counter[tuple[str, str]]) -> None:
    """A noun keeps its regular plural beside a learned one, as "indexes" beside "indices".

    The one that MASC has more often comes first.
    """
    listed, only_irregular = sources.exceptions("N"), tuple(word_lists.ONLY_IRREGULAR.split())
    for (lemma, kind), stem in table.items():
        if kind != "N":
            continue
        forms = [
            f for f in listed.get(lemma, []) if is_form(f, lemma) and "ing" not in f[len(lemma) :]
        ]
        if lemma.endswith("man") and lemma not in word_lists.REGULAR_MEN.split():
            forms = [lemma[:-3] + "men"]
        elif lemma in word_lists.UNCHANGED_NOUNS.split():
            forms = [lemma, *forms]
        elif not forms or not (lemma.endswith(only_irregular) or lemma == "ox" or "-" in lemma):
            forms += stem.forms("s")
        note(stem, "s", sorted(forms, key=lambda form: -seen[form, "NNS"]))


def compare(table: Table) -> None:
    """Only a short adjective, and few adverbs, take -er and -est."""
    listed = {pos: sources.exceptions(pos) for pos in ("ADJ", "ADV")}
    for (lemma, kind), stem in table.items():
        if kind in listed:
            syllables = len(re.findall("[aeiouy]+", lemma.removesuffix("e")))
            is_short = syllables == 1 or (
                syllables == 2 and lemma.endswith(("y", "ow", "er", "et"))
            )
            if kind == "ADV":
                is_short = lemma in word_lists.COMPARED_ADVERBS.split()
            for suffix in ("er", "est"):
                forms = [
                    f for f in listed[kind].get(lemma, []) if f.endswith(suffix) and f != lemma
                ]
                note(stem, suffix, forms or stem.forms(suffix) * is_short)


def add_count(stem: Stem, inflection: str, count: float) -> None:
    """Note that a form was seen so many more times."""
    if round(count):
        stem.notes[f"#{inflection}"] = str(int(stem.notes.get(f"#{inflection}", 0)) + round(count))


def fold_inflected_lemmas(table: Table) -> None:
    """WordNet has "years" and "smaller" as lemmas. Their counts go to "year" and "small"."""
    kept = {*word_lists.SINGULAR_NOUNS.split(), *word_lists.PLAIN_ADJECTIVES.split()}
    kept |= {*word_lists.UNCHANGED_NOUNS.split(), *word_lists.PLURAL_NOUNS.split()}
    for (lemma, kind), stem in sorted(table.items()):
        for inflection in ("s",) if kind == "N" else ("er", "est") if kind[:2] == "AD" else ():
            for form in stem.forms(inflection):
                is_own = form in kept or form == lemma or form.endswith(("ss", "ics"))
                if (
                    not is_own
                    and (len(lemma) > 2 or inflection in stem.notes)
                    and (other := table.pop((form, kind), None))
                ):
                    add_count(stem, inflection, other.frequency)
    for (lemma, kind), stem in list(table.items()):
        looks_plural = re.search("[^isu']s$", lemma) and not lemma.endswith(("ics", "os", "as"))
        if kind == "N" and looks_plural and lemma not in kept:  # "earnings", "scissors"
            table[lemma, "PLURAL"] = Stem(lemma, "PLURAL", table.pop((lemma, kind)).frequency)
        elif kind == "N" and lemma.endswith("ics") and attach(lemma, "s") in stem.forms("s"):
            note(stem, "s", [lemma])


def masc_counts() -> Counter[tuple[str, str]]:
    """How often each word in lower case had each tag. A first word is no evidence of a name."""
    return Counter(
        (word.lower(), tag)
        for sentence in sources.masc_sentences()
        for i, (word, tag) in enumerate(sentence)
        if not tag.startswith("NNP") or (i and word.istitle())
    )


def add_masc_names(table: Table, seen: Counter[tuple[str, str]]) -> None:
    """The names that WordNet lacks. A common word in a title is weak evidence, and counts less."""
    known = {lemma for lemma, _ in table}
    for (word, tag), count in list(seen.items()):
        if tag == "NNP" and (word, "NAME") not in table:
            is_plural = word.endswith("s") and (word[:-1], "NAME") in table
            if word in known or (word.endswith("s") and word[:-1] in known):
                count = seen[word, tag] = count // IN_TITLES
            is_word = word.isalpha() and not re.search(r"(.)\1\1", word)  # not "Hmmm"
            if count > 1 and is_word and word not in closed_words() and not is_plural:
                table[word, "NAME"] = Stem(word, "NAME", PER_SENSE, "", {})


def add_masc_stems(table: Table, seen: Counter[tuple[str, str]]) -> None:
    """Classes that WordNet lacks for a word: nouns in -ing, and nouns used as adjectives."""
    verbs = [stem for stem in table.values() if stem.pos == "V"]
    for form in (form for verb in verbs for form in verb.forms("ing")):
        if seen[form, "NN"]:
            table.setdefault((form, "N"), Stem(form, "N", 1, "", {}))
    for lemma, kind in list(table):
        if kind == "N" and lemma.isalpha() and seen[lemma, "JJ"] > max(2, seen[lemma, "NN"]):
            table.setdefault((lemma, "ADJ"), Stem(lemma, "ADJ", 1, "", {"er": "", "est": ""}))


def add_masc_counts(table: Table, seen: Counter[tuple[str, str]]) -> None:
    """Each form's count is shared among the stems that have that form, by their uses."""
    owners = defaultdict(list)
    for stem in table.values():
        for inflection in PARADIGMS[stem.pos] if stem.pos in MASC_TAGS else ():
            for form in stem.forms(inflection):
                for tag in MASC_TAGS[stem.pos][inflection].split():
                    if (form, tag) in seen:
                        owners[form, tag].append((stem, inflection))
    for key, own in owners.items():
        total = sum(stem.frequency for stem, _ in own)
        for stem, inflection in own:
            add_count(stem, inflection, PER_MASC_USE * seen[key] * stem.frequency / total)


def mark_participles(table: Table) -> None:
    """Give PCP to an adjective that is a verb's participle, unless it has a life of its own."""
    plain = set(word_lists.PLAIN_ADJECTIVES.split())
    for verb in [stem for stem in table.values() if stem.pos == "V"]:
        for inflection in ("en", "ing"):
            for form in set(verb.forms(inflection)) - plain - {verb.lemma}:
                if (adjective := table.get((form, "ADJ"))) and "PCP" not in adjective.features:
                    own, verbal = adjective.analyses("base")[0][2], verb.analyses(inflection)[0][2]
                    if inflection == "en" or own < verbal:
                        table[form, "ADJ"] = adjective._replace(
                            features=adjective.features + " PCP"
                        )


def is_form(form: str, lemma: str) -> bool:
    """Whether an exception is an inflection, and not just another spelling."""
    return bool(_WORD.fullmatch(form)) and form != lemma and form.count("-") == lemma.count("-")


def text_of(stems: Iterable[Stem]) -> str:
    """What `Stems` reads: the stems, an empty line, and an index of the irregular forms."""
    lines: dict[str, list[str]] = {}
    index: dict[str, list[str]] = {}
    for stem in sorted(stems, key=lambda stem: stem[:2]):
        notes = " ".join(map("=".join, sorted(stem.notes.items())))
        fields = stem.pos, str(round(stem.frequency)), stem.features, notes
        lines.setdefault(stem.lemma, []).append("|".join(fields))
        for inflection in sorted(stem.notes.keys() & SUFFIXES.keys()):
            for form in stem.forms(inflection):
                index.setdefault(form, []).append(f"{stem.lemma}+{inflection}")
    parts = (
        "\n".join(f"{key}\t{between.join(table[key])}" for key in sorted(table))
        for table, between in ((lines, ";"), (index, " "))
    )
    return "\n\n".join(parts) + "\n"
