"""Trees made up for the tests of displays, which need shapes and names but no training."""

import random

from sqltree.core.columns import Column
from sqltree.core.conditions import condition
from sqltree.core.figures import visible
from sqltree.core.fit import Fit
from sqltree.core.options import Options
from sqltree.core.tree import Candidate, Draft, Split, Stats, Tree, freeze
from sqltree.core.tree import Test as SplitTest

AWKWARD = (
    *('order "id"', "O'Neil", "x,y", "{{ z }}", "{% raw %}", "50%\\", "\\N", "${a}", "$$x$$"),
    *("<b>", "</script>", "<!--", "]]>", "<img src=x>", "&amp;", "#35;", "`a`", "**b**", "_i_"),
    *(
        "-->",
        "|",
        '"]',
        "%% c",
        "1. one",
        "[red]",
        "[/b]",
        "Zürich",
        "北京市朝阳区",
        "שלום",
        "🙂",
        "NULL",
        "WWWWWWWW",
    ),
    *("\x1b[31m", "\r", "\n", "\t", "\x07", "\x85", "\u2028", "\u202e", "\uffff"),
)


def awkward_words(rng, count):
    words = set()
    while len(words) < count:
        words.add("".join(rng.choices(AWKWARD, k=rng.choice([1, 1, 2, 3, 12]))))
    return sorted(words)


def class_stats(*weights):
    total = sum(weights)
    gini = 1 - sum((weight / total) ** 2 for weight in weights) if total else 0.0
    return Stats(total, total, gini, tuple(weights))


def random_tree(rng, features, target, leaves):
    """Splits random leaves until there are at least `leaves` of them."""
    root = Draft(None)
    open_leaves = [root]
    while len(open_leaves) < leaves:
        draft = open_leaves.pop(rng.randrange(min(len(open_leaves), max(3, leaves // 4))))
        splits = [_random_split(rng, features) for _ in range(3)]
        draft.split = splits[0]
        draft.candidates = tuple(Candidate(split, 0.1 / k) for k, split in enumerate(splits, 1))
        draft.children = [Draft(None) for _ in range(draft.split.n_branches)]
        open_leaves += draft.children
    for draft in reversed(list(root.walk())):
        draft.stats = _stats(rng, target, [child.stats for child in draft.children])
    return Tree(tuple(features), target, freeze(root))


def awkward_tree(seed):
    rng = random.Random(seed)
    *names, target = awkward_words(rng, 5)
    features = [Column(names[0], "number")]
    features += [Column(n, "text", tuple(awkward_words(rng, rng.randint(2, 9)))) for n in names[1:]]
    classes = tuple(awkward_words(rng, rng.choice([2, 3, 30])))
    column = Column(target, "text", classes) if seed % 4 else Column(target, "number")
    return random_tree(rng, features, column, rng.randint(1, 14))


def plain_tree(leaves):
    features = [Column(name, "number") for name in ("age", "income", "tenure")]
    return random_tree(random.Random(0), features, Column("y", "text", ("no", "yes")), leaves)


def long_named_tree():
    """Names of 90 characters, which differ only in the middle."""

    def names(start, words):
        return [f"{start:_<38}{word}{'_as_reported_to_the_bureau':_<46}" for word in words]

    features = [Column(name, "number") for name in names("balance", ["before", "during", "beyond"])]
    classes = tuple(names("outcome", ["closed", "frozen", "opened"]))
    return random_tree(random.Random(1), features, Column("y", "text", classes), 9)


def chain(depth):
    """Each split peels one row off, as on alternating labels."""
    draft = Draft(class_stats(1 - depth % 2, depth % 2))
    for level in reversed(range(depth)):
        leaf = Draft(class_stats(1 - level % 2, level % 2))
        stats = _stats(None, Column("y", "integer", (0, 1)), [leaf.stats, draft.stats])
        draft = Draft(stats, Split(SplitTest(0, level + 0.5), 1), [leaf, draft])
    return Tree((Column("x", "number"),), Column("y", "integer", (0, 1)), freeze(draft))


def fit_of(tree):
    return Fit(tree, Options(task="regression" if tree.is_regression else "classification"))


def as_shown(tree, node_id):
    """The whole test into a node, as displays word it."""
    text = condition(tree, node_id)
    for feature in tree.features:
        if text.endswith(ending := f" or {feature.name} IS NULL"):
            return visible(text.removesuffix(ending)) + " or missing"
    return visible(text)


def _random_split(rng, features):
    position = rng.randrange(len(features))
    levels = features[position].levels
    if levels is None:
        test = SplitTest(position, round(rng.uniform(0, 100), 2))
    else:
        ways = rng.choice([2, len(levels)])
        groups = tuple(tuple(range(way, len(levels), ways)) for way in range(ways))
        test = SplitTest(position, groups=groups)
    return Split(test, 0, saw_missing=rng.random() < 0.2, manual=rng.random() < 0.1)


def _stats(rng, target, children):
    if target.levels is not None:
        if children:
            return class_stats(*map(sum, zip(*(c.class_weights for c in children), strict=True)))
        return class_stats(*(1 + int(rng.random() ** 4 * 300) for _ in target.levels))
    if not children:
        n = rng.randint(1, 300)
        return Stats(n, n, 4.0, mean=rng.uniform(-50, 500), variance=4.0)
    n = sum(child.n for child in children)
    mean = sum(child.n * child.mean for child in children) / n
    variance = sum(c.n * (c.variance + (c.mean - mean) ** 2) for c in children) / n
    return Stats(n, n, variance, mean=mean, variance=variance)
