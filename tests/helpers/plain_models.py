"""Each smoothing formula on plain dicts, as a textbook writes it."""

from collections import Counter, defaultdict
from functools import cache

from nltk_ext.probability import KatzConditionalProbDist, KatzProbDist


class Plain:
    """Counts of sentences with one <s> and one </s>. `followers[h][w]` is C(hw)."""

    def __init__(self, sents, order, vocabulary=None, continuations=False, min_counts=None):
        self.order, self.min_counts = order, min_counts or [1] * order
        self.words = sorted({*(vocabulary or (w for s in sents for w in s)), "</s>", "<UNK>"})
        self.raw = Counter()
        for sentence in sents:
            padded = ["<s>", *(w if w in self.words else "<UNK>" for w in sentence), "</s>"]
            for end in range(2, len(padded) + 1):
                self.raw.update(
                    tuple(padded[start:end]) for start in range(max(end - order, 0), end)
                )
        preceders = Counter(ngram[1:] for ngram in self.raw)
        self.followers = defaultdict(Counter)
        for ngram, count in self.raw.items():
            is_raw = not continuations or len(ngram) == order or ngram[0] == "<s>"
            self.followers[ngram[:-1]][ngram[-1]] = count if is_raw else preceders[ngram]
        self.counts_of_counts = cache(self.counts_of_counts)

    def counts_of_counts(self, n):
        return Counter(
            c for h, own in self.followers.items() if len(h) == n - 1 for c in own.values()
        )

    def kept(self, h):
        own = self.followers.get(h, {})
        return {w: c for w, c in own.items() if self.raw[(*h, w)] >= self.min_counts[len(h)]}

    def total(self, h):
        return sum(self.followers.get(h, {}).values())

    def lidstone(self, w, h, gamma):
        kept = self.kept(h)
        divisor = sum(kept.values()) + gamma * len(self.words)
        return divisor and (kept.get(w, 0) + gamma) / divisor

    def unigram(self, w):
        seen = self.followers[()]
        floor = len(seen) / len(self.words)
        return seen.get(w, floor) / (seen.total() + floor * (len(self.words) - len(seen)))

    def stupid(self, w, h, alpha):
        if w in self.kept(h):
            return self.kept(h)[w] / self.total(h)
        return alpha * self.stupid(w, h[1:], alpha) if h else self.unigram(w)

    def interpolated(self, w, h, discounted, with_uniform=False):
        """`discounted(c, h)` is c†."""
        if not h and not with_uniform:
            return self.unigram(w)
        lower = self.interpolated(w, h[1:], discounted, with_uniform) if h else 1 / len(self.words)
        if not self.total(h):
            return lower
        own = {word: discounted(c, h) / self.total(h) for word, c in self.kept(h).items()}
        return own.get(w, 0) + (1 - sum(own.values())) * lower

    def witten_bell(self, w, h):
        def discounted(c, h):
            return c * self.total(h) / (self.total(h) + len(self.followers[h]))

        return self.interpolated(w, h, discounted)

    def absolute(self, w, h, discount=None):
        def discounted(c, h):
            N = self.counts_of_counts(len(h) + 1)
            return c - (discount or (N[1] / (N[1] + 2 * N[2]) if N[1] and N[2] else 0.5))

        return self.interpolated(w, h, discounted)

    def modified(self, w, h):
        def discounted(c, h):
            N, D = self.counts_of_counts(len(h) + 1), [0]
            if N[1] and N[2] and N[3]:
                D = [i - (i + 1) * N[1] / (N[1] + 2 * N[2]) * N[i + 1] / N[i] for i in (1, 2, 3)]
            return c - (D if min(D) > 1e-12 else [0.5, 1, 1.5])[min(c, 3) - 1]

        return self.interpolated(w, h, discounted, with_uniform=True)

    def jelinek_mercer(self, w, h, lambdas):
        """The lecture's flat sum, over the orders whose context was seen."""
        parts = [(lambdas[-1], self.unigram(w))]
        for n in range(1, len(h) + 1):
            if total := self.total(h[-n:]):
                parts.append((lambdas[-1 - n], self.followers[h[-n:]][w] / total))
        return sum(weight * p for weight, p in parts) / sum(weight for weight, _ in parts)

    def katz(self, k):
        """P(w, h) from a stack of the dict-based distributions."""
        stack = [KatzProbDist(self.followers[()], len(self.words), k=k)]
        for n in range(1, self.order):
            counts = {h: own for h, own in self.followers.items() if len(h) == n}
            stack.append(KatzConditionalProbDist(counts, stack[-1], k=k))
        return lambda w, h: (stack[len(h)][h] if h else stack[0]).prob(w)
