"""The grammar that users hold."""

import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal, overload

from nltk_ext.cg.cohorts import Cohort
from nltk_ext.cg.compiler.compile import compile_grammar
from nltk_ext.cg.settings import DEFAULTS, Settings
from nltk_ext.cg.syntax.parser import LONGEST_GRAMMAR, parse
from nltk_ext.cg.syntax.rules import Rule
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import (
    GrammarError,
    InvalidTypeError,
    InvalidValueError,
    NltkExtError,
    describe,
)
from nltk_ext.core.files import StrPath, open_input
from nltk_ext.core.saving import Savable, State
lazy from nltk_ext.cg.formats import objects
lazy from nltk_ext.cg.formats.streams import run_stream
lazy from nltk_ext.cg.report import Gold, RuleReport
lazy from nltk_ext.cg.runtime import engine
lazy from nltk_ext.cg.runtime.engine import Engine
lazy from nltk_ext.cg.trace import Trace

_UNNAMED = "the grammar"
_COMPILED = b"CG3B"  # how the output of cg-comp starts


class Grammar(Savable):
    """A constraint grammar in CG-3 syntax. `str(grammar)` writes it out in a standard form.

    >>> from nltk_ext.cg import Cohort, Reading
    >>> grammar = Grammar.fromstring("REMOVE (V) IF (-1C (DET)) ;")
    >>> the = Cohort("the", [Reading("the", "DET")])
    >>> show = Cohort("show", [Reading("show", "N"), Reading("show", "V")])
    >>> grammar.apply([the, show], trace=True)
    "<the>"
        "the" DET
    "<show>"
        "show" N
    ;   "show" V REMOVE:1 (-1 the)
    """

    def __init__(
        self,
        text: str,
        name: str = _UNNAMED,
        read: Callable[[str], str] | None = None,
        *,
        _saved: State | None = None,
    ) -> None:
        """`name` is for messages and for INCLUDE, and `read` gives the text of an included path."""
        if not isinstance(text, str):
            raise InvalidTypeError(f"a grammar's text must be a string, not {describe(text)}")
        self._texts = [text]  # then those that it includes, in turn

        def read_and_keep(path: str) -> str:
            self._texts.append((read or _read_file)(path))
            return self._texts[-1]

        self._definition = parse(text, name, read_and_keep, _saved is not None)
        self._definition.keeps_written_order = bool(_saved and not _saved.get("hash_order"))
        self.rules: tuple[Rule, ...] = tuple(self._definition.all_rules())
        try:
            self._compiled = compile_grammar(self._definition)
        except GrammarError as error:
            raise GrammarError(f"{name}, {error}") from None
        self._engines: list[Engine] = []

    @classmethod
    def fromstring(cls, text: str) -> Grammar:
        """The grammar that `text` spells. INCLUDE looks in the working directory."""
        return cls(text)

    @classmethod
    def fromfile(cls, path: StrPath, encoding: str = "utf-8", mapping_prefix: str = "@") -> Grammar:
        """The grammar in a file. It has this `mapping_prefix` unless it names another itself."""
        name, read = os.fspath(path), partial(_read_file, encoding=encoding)
        text = _read_whole(name, read)
        if mapping_prefix != "@":  # on the first line, so that the lines keep their numbers
            if not (isinstance(mapping_prefix, str) and re.fullmatch(r"[^\s;#]", mapping_prefix)):
                raise InvalidValueError(
                    f"a mapping prefix is one sign, not {describe(mapping_prefix)}"
                )
            text = f"MAPPING-PREFIX = {mapping_prefix} ; {text.removeprefix('\ufeff')}"
        return cls(text, name, read)

    @staticmethod
    def errors_in(path: StrPath, encoding: str = "utf-8") -> list[str]:
        """The message for each error in a grammar's file. `fromfile` raises only the first."""
        name, read = os.fspath(path), partial(_read_file, encoding=encoding)
        errors: list[str] = []
        of_rules: list[str] = []
        try:
            definition = parse(_read_whole(name, read), name, read, errors=errors)
        except GrammarError as error:  # nothing more can be read
            return [*errors, str(error)]
        try:
            compile_grammar(definition, of_rules)
        except GrammarError as error:
            of_rules.append(str(error))
        return errors + [f"{name}, {message}" for message in of_rules]

    @property
    def text(self) -> str:
        """The grammar as it was written. If that has INCLUDE or END, this is `str(grammar)`."""
        stands_alone = len(self._texts) == 1 and not self._definition.has_end
        return self._texts[0] if stands_alone else str(self)

    @property
    def engine(self) -> Engine:
        """The compiled form, which taggers run on whole batches."""
        if not self._engines:
            self._engines.append(Engine(self._definition, self._compiled))
        return self._engines[0]  # threads may each have made one

    @overload
    def apply(
        self, cohorts: Iterable[Cohort], trace: Literal[True], settings: Settings = ...
    ) -> Trace: ...
    @overload
    def apply(
        self, cohorts: Iterable[Cohort], trace: bool = False, settings: Settings = ...
    ) -> list[Cohort]: ...
    def apply(
        self, cohorts: Iterable[Cohort], trace: bool = False, settings: Settings = DEFAULTS
    ) -> list[Cohort]:
        """The cohorts as the rules leave them. DELIMITERS split them into windows.

        With `trace`, the list is a `Trace`, which also tells which rule did what, and why.
        """
        _check_settings(settings)
        before, symbols = _checked(cohorts), self.engine.symbols()
        codec = objects.CohortCodec(before, symbols)
        output = self.engine.run(symbols, codec.text, settings, engine.WITH_WITNESSES * bool(trace))
        return Trace(before, self.rules, codec, output) if trace else codec.cohorts(output)

    def apply_stream(
        self,
        source: BinaryIO,
        sink: BinaryIO,
        trace: bool = False,
        settings: Settings = DEFAULTS,
        *,
        apertium: bool = False,
        **layout: bool,
    ) -> None:
        """Do what vislcg3 does, or with `apertium` cg-proc, from one binary file to another.

        :param layout: for CG-3's format, `unique_tags`, `hide_removed` and `names_only`; for
            Apertium's, `surface_case`, `first_only`, `hide_words` and `null_flush`.
        """
        _check_settings(settings)
        run_stream(self.engine, source, sink, bool(trace), settings, apertium, layout)

    def report(
        self,
        sents: Iterable[Sequence[Cohort]],
        gold: Iterable[Sequence[Gold]],
        settings: Settings = DEFAULTS,
    ) -> RuleReport:
        """For each rule, how often it fired and how often it removed the right reading.

        :param sents: lists of cohorts.
        :param gold: for each cohort, the right Reading, its tags, or a Cohort of the right ones.
        """
        texts, answers = list(map(_checked, sents)), list(gold)
        if len(texts) != len(answers):
            raise InvalidValueError(f"there are {len(texts)} sentences, but {len(answers)} in gold")
        traces = (self.apply(cohorts, True, settings) for cohorts in texts)
        return RuleReport(self.rules, zip(texts, answers, traces, strict=True))

    def _state(self) -> State:
        return {"texts": self._texts, "hash_order": not self._definition.keeps_written_order}

    @classmethod
    def _from_state(cls, state: State) -> Grammar:
        text, *included = state["texts"]
        # A model file names no file to read.
        return cls(text, read=lambda _: included.pop(0), _saved=state)

    def __str__(self) -> str:
        return str(self._definition)

    def __repr__(self) -> str:
        return f"<Grammar with {len(self.rules)} rules>"


def _read_whole(name: str, read: Callable[[str], str]) -> str:
    Path(name).stat()  # a missing file is an OSError here, as for any open()
    if not (text := read(name)):  # as a failed copy leaves; it would silently remove nothing
        raise GrammarError(f"{name} is empty")
    return text


def _read_file(path: str, encoding: str = "utf-8") -> str:
    try:
        with open_input(path, GrammarError) as file:
            data = file.read(len(_COMPILED))
            if data == _COMPILED:
                raise GrammarError(
                    f"{path} is a compiled grammar, which only CG-3's own programs can run; give "
                    "the source that it was made from, whose name usually ends in .cg3 or .rlx"
                )
            data += file.read(4 * LONGEST_GRAMMAR)  # a character takes at most four bytes
            return io.TextIOWrapper(io.BytesIO(data), encoding).read(LONGEST_GRAMMAR + 1)
    except NltkExtError:
        raise
    except UnicodeError as error:
        raise GrammarError(f"{path} is not {encoding} text: {error}") from None
    except (OSError, LookupError, ValueError) as error:  # of the file, its encoding or its name
        raise GrammarError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def _check_settings(settings: Settings) -> None:
    if not isinstance(settings, Settings):
        raise InvalidTypeError(f"settings must be a Settings object, not {describe(settings)}")


def _checked(cohorts: Iterable[Cohort]) -> list[Cohort]:
    check_iterable(cohorts, "a grammar applies to a list of Cohort objects")
    checked = list(cohorts)
    for cohort in checked:
        if not isinstance(cohort, Cohort):
            raise InvalidTypeError(
                f"a grammar applies to a list of Cohort objects, but found {describe(cohort)}; "
                "ConstraintTagger.analyze takes words"
            )
    return checked
