"""The NLTK objects that a model file can hold. NLTK has no public access to their state."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from nltk import probability, redos, tag

from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import describe
from nltk_ext.core.model_file import State


class Part(NamedTuple):
    cls: type
    state: Callable[[Any], State]
    restore: Callable[[Any, State], Any]  # NLTK checks few arguments, so this does


def _check_tags(tags: Iterable[Hashable]) -> None:
    set(tags)


def _check_numbers(numbers: Iterable[Any]) -> None:
    for number in numbers:
        non_negative(number, "a count or a parameter")


def _checked_dists(dists: dict[Any, Any]) -> dict[Any, Any]:
    for dist in dists.values():
        if not isinstance(dist, probability.ProbDistI):
            raise ValueError(f"{describe(dist)} is not a distribution")
    return dists


def _restore_default(cls: Any, state: State) -> Any:
    _check_tags([state["tag"]])
    return cls(**state)


def _regexp_state(tagger: Any) -> State:
    patterns = [(rx.pattern, int(rx.flags), answer) for rx, answer in tagger._regexps]
    return {"patterns": patterns, "backoff": tagger.backoff}


def _restore_regexp(cls: Any, state: State) -> Any:
    patterns = [(redos.compile(text, flags), answer) for text, flags, answer in state["patterns"]]
    _check_tags(answer for _, answer in patterns)
    return cls(patterns, state["backoff"])


def mend_unpickled(values: Iterable[object]) -> None:
    """Compile again the patterns of each RegexpTagger that is among `values` or inside one.

    NLTK 3.10.4 marks its usual time limit with a bare object(), and fails on pickle's copy of it.
    """
    waiting, seen = list(values), set()
    while waiting:
        tagger: Any = waiting.pop()
        if isinstance(tagger, tag.TaggerI) and id(tagger) not in seen:
            seen.add(id(tagger))
            waiting += [*vars(tagger).values(), *getattr(tagger, "_taggers", ())]
            if isinstance(tagger, tag.RegexpTagger):
                tagger._regexps = [(_mended(rx), answer) for rx, answer in tagger._regexps]


def _mended(rx: Any) -> Any:
    return redos.compile(rx.pattern, rx.flags) if type(rx._timeout) is object else rx


def _context_state(tagger: Any) -> State:
    state = {"model": tagger._context_to_tag, "backoff": tagger.backoff}
    if type(tagger) is tag.NgramTagger:
        state["n"] = tagger._n
    if type(tagger) is tag.AffixTagger:
        state["affix_length"] = tagger._affix_length
        state["min_stem_length"] = tagger._min_word_length - abs(tagger._affix_length)
    return state


def _restore_context(cls: Any, state: State) -> Any:
    if any(type(state[name]) is not int for name in state.keys() - {"model", "backoff"}):
        raise ValueError("the size of a tagger's context must be a whole number")
    _check_tags(state["model"].values())
    # Training may leave a table empty, which NLTK's constructors refuse.
    tagger = cls(**{**state, "model": {None: None}})
    tagger._context_to_tag = dict(state["model"])
    return tagger


def _counted_state(dist: Any) -> State:
    state: State = {"freqdist": dict(dist._freqdist.items())}
    if type(dist) is probability.WittenBellProbDist:
        state["bins"] = dist._T + dist._Z
    elif type(dist) is not probability.MLEProbDist:
        state["bins"] = dist._bins
    if type(dist) is probability.LidstoneProbDist:
        state["gamma"] = dist._gamma
    return state


def _restore_counted(cls: Any, state: State) -> Any:
    _check_numbers([*state["freqdist"].values(), state.get("bins") or 0, state.get("gamma", 0)])
    return cls(**{**state, "freqdist": probability.FreqDist(state["freqdist"])})


def _restore_dictionary(cls: Any, state: State) -> Any:
    values = state["prob_dict"].values()
    _check_numbers([2.0**value for value in values] if state["log"] else values)
    return cls(state["prob_dict"], state["log"])


def _conditional_state(table: Any) -> State:
    return {
        "distributions": dict(table),
        "estimator": table._probdist_factory,
        "args": table._factory_args,
        "kwargs": table._factory_kw_args,
    }


def _restore_conditional(cls: Any, state: State) -> Any:
    if not issubclass(state["estimator"], probability.ProbDistI):
        raise ValueError("an estimator must be a ProbDistI class")
    table = cls({}, state["estimator"], *state["args"], **state["kwargs"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The estimator is otherwise first called for a new condition.
        trial = state["estimator"](probability.FreqDist("a"), *state["args"], **state["kwargs"])
        _check_numbers([trial.prob("a"), trial.prob("b")])
    table.update(_checked_dists(state["distributions"]))
    return table


_CONTEXT_TAGGERS = (
    tag.AffixTagger,
    tag.NgramTagger,
    tag.UnigramTagger,
    tag.BigramTagger,
    tag.TrigramTagger,
)
_ESTIMATORS = (
    probability.MLEProbDist,
    probability.LidstoneProbDist,
    probability.LaplaceProbDist,
    probability.ELEProbDist,
    probability.WittenBellProbDist,
    probability.SimpleGoodTuringProbDist,
)
PARTS = {
    part.cls.__name__: part
    for part in (
        Part(tag.DefaultTagger, lambda tagger: {"tag": tagger._tag}, _restore_default),
        Part(tag.RegexpTagger, _regexp_state, _restore_regexp),
        *(Part(cls, _context_state, _restore_context) for cls in _CONTEXT_TAGGERS),
        *(Part(cls, _counted_state, _restore_counted) for cls in _ESTIMATORS),
        Part(
            probability.UniformProbDist,
            lambda dist: {"samples": list(dist.samples())},
            lambda cls, state: cls(**state),
        ),
        Part(
            probability.DictionaryProbDist,
            lambda d: {"prob_dict": dict(d._prob_dict), "log": d._log},
            _restore_dictionary,
        ),
        Part(probability.ConditionalProbDist, _conditional_state, _restore_conditional),
        Part(
            probability.DictionaryConditionalProbDist,
            lambda t: {"probdist_dict": dict(t)},
            lambda cls, state: cls(_checked_dists(state["probdist_dict"])),
        ),
    )
}
