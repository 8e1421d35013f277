"""The English words that tell whether a full stop ends a sentence, written for this project."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These lead up to another word, so they end no sentence.
LEADING = _words(
    """mr mrs ms mx messrs mme mlle prof profs drs gov lt sgt capt cpl pvt cmdr adm maj brig supt
    insp atty fr msgr vs v e.g eg i.e ie cf viz approx incl excl esp a.k.a p.s"""
)
# Titles that are also words, or that also follow a name. They count only with their capital.
TITLES = _words("Dr Rev Gen Sen Sens Rep Reps Col Hon Pres Det Amb Fr Mt Ft Ste")
# These may end a sentence, but a name can follow them too: "2 tbsp. Dijon mustard".
ABBREVIATIONS = _words(
    """dr st jr sr esq inc ltd co corp bros llc plc dept univ assn assoc govt intl natl inst ave
    blvd rd hwy ln apt ste bldg mt ft etc al ibid cit misc eds ph.d m.sc b.sc
    jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri
    tbsp tbsps tbs tbl tsp tsps oz ozs lb lbs pt pts qt qts fl pkg doz sq cu yd yds mi hr hrs mins
    secs yr yrs wk wks mos amt avg qty pp vol vols ch chap eq eqn figs nos ext tel
    ala ariz calif colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo"""
)
# These are ordinary words too, and are abbreviations only beside a number: "No. 5", "3 in. wide".
BEFORE_NUMBER = _words("no p fig art sec sect para pg op ed ex ref ver est ca c mar min max rev")
AFTER_NUMBER = _words("in min sec gal mo mil c g kg mg ml cm mm km l t")
# These are abbreviations only with their capital.
CAPITALIZED = _words("Mar Wed Sat Sun Ill Mass Miss Wash Ore Ind Del Ark Pa La Mo Tex Ed")
# With a capital, these open a sentence, since they are seldom a part of a name.
STARTERS = _words(
    """a an the this that these those some any all each every both many most much more no none
    another other others such several few one i he she it we they you there here his her its our
    their my your who what which when where why how someone everyone nobody nothing everything
    and but or so yet if as because although though while since unless once after before until
    however then thus therefore also still now today yesterday tomorrow later meanwhile instead
    moreover furthermore nevertheless finally first next again even only just not never maybe
    perhaps sometimes otherwise unfortunately in on at by for from with without to of about during
    despite among between under over according is are was were am be do does did don doesn didn
    has have had can could would should shall must let please thanks thank yes oh well ok okay
    see note add mix stir put take use make get go come call try look serve bake cook pour"""
)

_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|[^\W\d_]\.?-[^\W\d_]")  # J.K, Ph.D, J.-P


def leads_on(word: str) -> bool:
    """Whether `word` and a full stop are never the end of a sentence, as "Mr." is not."""
    # "She has MS." can be a sentence.
    is_acronym = word.isupper() and word not in ("MR", "MRS", "VS", "E.G", "I.E", "P.S")
    is_title = word[:1].isupper() and word.title() in TITLES
    return is_title or (word.lower() in LEADING and not is_acronym)


def is_abbreviation(word: str) -> bool:
    """Whether a full stop after `word` belongs to it, whatever stands around them."""
    if len(word) == 1:
        return word.isalpha()
    is_listed = word.lower() in ABBREVIATIONS or word in CAPITALIZED or leads_on(word)
    return is_listed or bool(_INITIALS.fullmatch(word))
