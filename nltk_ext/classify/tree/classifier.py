"""NLTK's decision tree, with a quicker way to train it, and with `explain` and `save`."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

from nltk.classify import decisiontree

from nltk_ext.classify.features.documents import Labeled, check_documents
from nltk_ext.classify.features.extractor import FEATURESET
from nltk_ext.classify.features.featuresets import PAIRS
from nltk_ext.classify.features.nans import with_one_nan
from nltk_ext.classify.tree.examples import Examples
from nltk_ext.classify.tree.growing import NO_PARENT, Cutoffs, Node, grow
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import AS_WRITTEN
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.table import Table, safe_print

_NOT_TRAINED = None, None, None


class Step(NamedTuple):
    """A node on a featureset's way down. All but `test` are None unless `train` made the node."""

    test: str
    items: int | None  # how many training items came this way
    label: Any  # the commonest among them
    agreeing: int | None  # how many of them had it


class DecisionTreeClassifier(Savable, decisiontree.DecisionTreeClassifier):
    """`nltk.DecisionTreeClassifier`, with the same constructor, trees and displays.

    >>> names = [({"last": "a"}, "female"), ({"last": "a"}, "female"), ({"last": "k"}, "male")]
    >>> print(DecisionTreeClassifier.train(names).pseudocode(), end="")
    if last == 'a': return 'female'
    if last == 'k': return 'male'
    """

    preparation = AS_WRITTEN
    document_kind = FEATURESET
    _support: tuple[Any, ...] = _NOT_TRAINED

    @classmethod
    def train(
        cls,
        labeled_featuresets: Labeled,
        entropy_cutoff: float = 0.05,
        depth_cutoff: float = 100,
        support_cutoff: float = 10,
        binary: bool = False,
        feature_values: Mapping[Any, Iterable[Any]] | None = None,
        verbose: bool = False,
        *,
        majority: bool = False,
    ) -> Self:
        """Learn from (featureset, label) pairs. Of two equally good features, the first is tested.

        :param entropy_cutoff: a branch whose labels have no more entropy than this is a leaf.
        :param depth_cutoff: the most tests on the way to a leaf.
        :param support_cutoff: the branches of a node with no more items than this are leaves.
        :param binary: test one value at a time, so that each node has two branches.
        :param feature_values: for a binary tree, the values of each name that it may test.
        :param verbose: print what each node tests, and its error on its training items.
        :param majority: where a node has no branch for a value, answer with its commonest label.
            NLTK answers with the label of the node's last training item.
        """
        cutoffs = Cutoffs(entropy_cutoff, depth_cutoff, support_cutoff)
        for name, cutoff in cutoffs._asdict().items():
            if not isinstance(cutoff, Real) or cutoff != cutoff:
                raise InvalidTypeError(f"{name}_cutoff must be a number, not {describe(cutoff)}")
        if not isinstance(feature_values, Mapping | None):
            raise InvalidTypeError(
                f"feature_values must map names to their values, not {describe(feature_values)}"
            )
        data = Examples.read(labeled_featuresets)
        testable = data.testable(feature_values) if binary else None
        tree = cls._of_nodes(grow(data, cutoffs, testable, bool(majority)))
        if verbose:
            tree._print_stumps()
        return tree

    @classmethod
    def _of_nodes(cls, nodes: Iterable[Iterable[Any]]) -> Self:
        trees: list[Self] = []
        for parent, branch, label, name, support in nodes:
            tree = cls(label, name, None if name is None else {})
            tree._support = support
            if trees and branch:
                trees[parent]._decisions[branch[0]] = tree
            elif trees:
                trees[parent]._default = tree
            trees.append(tree)
        return trees[0]

    def _nodes(self) -> Iterator[Node]:
        """The tree as a flat list, since a deep one would overflow Python's stack."""
        waiting: list[tuple[int, tuple[Any, ...], Any]] = [(NO_PARENT, (), self)]
        for number, (parent, branch, tree) in enumerate(waiting):
            yield Node(parent, branch, tree._label, tree._fname, _support_of(tree))
            if tree._fname is not None:
                waiting += [(number, (value,), child) for value, child in tree._decisions.items()]
                waiting += [(number, (), tree._default)] if tree._default is not None else []

    def _print_stumps(self) -> None:
        waiting: list[Any] = [self]
        while waiting:
            if (tree := waiting.pop())._fname is None:
                continue
            children = [*tree._decisions.values(), *filter(None, [tree._default])]
            items = tree._support[0]
            error = 1 - sum(child._support[2] for child in children) / items
            test = f"{tree._fname}={next(iter(tree._decisions))}" if tree._default else tree._fname
            safe_print(f"best stump for {items:6d} toks uses {test!s:20} err={error:6.4f}")
            waiting += reversed(children)

    def labels(self) -> list[Any]:
        """The labels that the tree can give, those nearest the root first."""
        return list(dict.fromkeys(node.label for node in self._nodes()))

    def classify(self, featureset: Mapping[Any, Any]) -> Any:
        """The label of the last node that the featureset reaches."""
        if type(featureset) is not dict:
            featureset = PAIRS.featureset(featureset)
        tree: Any = self
        while tree._fname is not None and (child := _child(tree, featureset)) is not None:
            tree = child
        return tree._label

    def classify_many(self, featuresets: Iterable[Mapping[Any, Any]]) -> list[Any]:
        """`classify` for each featureset."""
        check_documents(featuresets)
        return list(map(self.classify, featuresets))

    def explain(self, featureset: Mapping[Any, Any]) -> Table[Step]:
        """The tests on the featureset's way down, and the training items that passed each."""
        featureset, tree, test, note = PAIRS.featureset(featureset), self, "(root)", ""
        steps = []
        while True:
            steps.append(Step(test, *_support_of(tree)))
            if tree._fname is None:
                break
            test = f"{tree._fname} == {featureset.get(tree._fname)!r}"
            if (child := _child(tree, featureset)) is None:
                note = f", as there is no branch for {test}"
                break
            if child is tree._default:
                test = f"{tree._fname} != {' or '.join(map(repr, tree._decisions))}"
            tree = child
        columns = "test", "training items", "commonest label", "items with it"
        return Table(steps, columns, f"The label is {tree._label!r}{note}")

    def _state(self) -> State:
        return {"nodes": list(map(tuple, self._nodes()))}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        nodes = [Node(*node) for node in state["nodes"]]
        for number, node in enumerate(nodes):
            hash((node.label, node.name, Step("", *node.support)))
            if number and not (0 <= node.parent < number and nodes[node.parent].name is not None):
                raise InvalidValueError("the tree's nodes do not agree")
        return cls._of_nodes(node._replace(branch=with_one_nan(node.branch)) for node in nodes)

    def __repr__(self) -> str:
        size = sum(1 for _ in self._nodes())
        return f"<{type(self).__name__}: {len(self.labels())} labels, {size} nodes>"


def _child(tree: Any, featureset: Mapping[Any, Any]) -> Any:
    """The branch that the featureset takes, or None."""
    value = featureset.get(tree._fname)
    try:
        if (child := tree._decisions.get(value)) is None:
            return tree._decisions.get(with_one_nan(value), tree._default)
    except TypeError:
        raise InvalidTypeError(
            f"the value of the feature {tree._fname!r} must be hashable, not {describe(value)}"
        ) from None
    return child


def _support_of(tree: Any) -> tuple[Any, ...]:
    """A tree that a user puts together may have NLTK's own nodes in it."""
    return getattr(tree, "_support", _NOT_TRAINED)
