"""Expressions as trees: a name or a number as text, or a tuple of an operation and its operands."""

from dataclasses import dataclass

# As in C. "neg" is the minus sign.
LEVELS = [["?:"], ["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["+", "-"], ["*", "/"]]
PRECEDENCE = {sign: level for level, signs in enumerate(LEVELS) for sign in signs}
PRECEDENCE |= dict.fromkeys(["neg", "!", "**"], len(LEVELS))
TIGHTEST = len(LEVELS) + 1
COMPARISONS = LEVELS[3] + LEVELS[4]


def text_of(tree, least=0):
    """Brackets only what binds less tightly than `least`, and what readers would disagree on."""
    if isinstance(tree, str):
        return tree
    operation, *operands = tree
    if operation not in PRECEDENCE:
        return f"{operation}({', '.join(map(text_of, operands))})"
    level = PRECEDENCE[operation]
    if operation == "?:":
        text = f"{text_of(operands[0], 1)} ? {text_of(operands[1], 1)} : {text_of(operands[2])}"
    elif len(operands) == 1:
        text = operation.replace("neg", "-") + text_of(operands[0], TIGHTEST)
    else:
        left, right = level + (operation == "**"), level + 1
        if operation in COMPARISONS:
            left = right = PRECEDENCE["+"]
        text = f"{text_of(operands[0], left)} {operation} {text_of(operands[1], right)}"
    return text if level >= least else f"({text})"


def words_of(tree):
    """Its operations, names and numbers. The names come in the order of the text."""
    return [tree] if isinstance(tree, str) else [word for each in tree for word in words_of(each)]


def names_in(tree):
    if isinstance(tree, str):
        return [tree] if tree.isidentifier() else []
    return [name for operand in tree[1:] for name in names_in(operand)]


@dataclass
class Formula:
    statements: list  # Of (name, "=" or "+=" or the like, tree).
    scalar_names: tuple = ()

    def __post_init__(self):
        uses, self.inputs, assigned, read_since = [], [], set(), set()
        for name, tree in self.assignments():
            uses += [name, *names_in(tree)]
            self.inputs += [each for each in names_in(tree) if each not in assigned]
            assigned.add(name)
            read_since = (read_since | set(names_in(tree))) - {name}
        uses = list(dict.fromkeys(uses))
        temporaries = (assigned & read_since) - set(self.inputs)
        self.scalars = [name for name in uses if name in self.scalar_names]
        self.inputs = [name for name in uses if name in self.inputs and name not in self.scalars]
        self.outputs = [name for name in uses if name in assigned - temporaries]
        self.read_only = [name for name in self.inputs if name not in assigned]
        self.arrays = self.read_only + self.outputs

    def __str__(self):
        return "; ".join(f"{name} {sign} {text_of(tree)}" for name, sign, tree in self.statements)

    def assignments(self):
        return [
            (name, tree if sign == "=" else (sign[0], name, tree))
            for name, sign, tree in self.statements
        ]

    def words(self):
        return {word for _, tree in self.assignments() for word in words_of(tree)}

    def evaluate(self, values, number, apply):
        """The outputs, given `number(float)` and `apply(operation, operands)`."""
        values = dict(values)

        def value_of(tree):
            if isinstance(tree, str):
                return values[tree] if tree.isidentifier() else number(float(tree.rstrip("f")))
            return apply(tree[0], [value_of(operand) for operand in tree[1:]])

        for name, tree in self.assignments():
            values[name] = value_of(tree)
        return {name: values[name] for name in self.outputs}
