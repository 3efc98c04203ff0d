"""Seeded formulas that use every operation, and give numbers for most ordinary inputs."""

import itertools

from ops.formula import COMPARISONS, Formula
from ops.operations import ARITY, POWERS

NUMBERS = ["2", "0.5", "1e-3", "0.5f", "3", "0.1", "1.25"]
INTEGERS = ["2", "3", "7", "1000003"]
NEED_POSITIVE = ["sqrt", "rsqrt", "log", "log2", "log10", "log1p", *POWERS]
GIVE_TRUTH = [*COMPARISONS, "&&", "||", "!"]


class Generator:
    def __init__(self, random, operations, integers=False):
        self._random = random
        self._operations = itertools.cycle(random.sample(list(operations), len(operations)))
        self._numbers = INTEGERS if integers else NUMBERS
        self._updates = itertools.cycle(["+=", "-=", "*=", "="] + ["/="] * (not integers))

    def formula(self, read_only, updated, written, scalars, temporaries):
        """With so many names of each kind. The names are not in the order of their first use."""

        def names(letter, count):
            return [f"{letter}{i}" for i in self._random.sample(range(count), count)]

        arrays, constants = names("x", read_only), names("s", scalars)
        self._known, self._unused = arrays + constants, arrays + constants
        self._random.shuffle(self._unused)
        outputs = names("u", updated) + names("y", written)
        self._random.shuffle(outputs)
        statements = []
        for name in names("t", temporaries) + outputs:
            sign = next(self._updates) if name[0] == "u" else "="
            if name[0] == "u":
                self._known.append(name)
            tree = self._term(2)
            if len(outputs) < 4:
                tree = (self._random.choice("+-*"), tree, self._term(2))
            while self._unused and name == outputs[-1]:
                tree = (self._random.choice("+-"), tree, self._term(2))
            if name[0] == "u" and sign == "=":
                tree = ("-", tree, name)
            statements.append((name, sign, tree))
            if name[0] == "t":
                self._known.append(name)
                self._unused.append(name)
        return Formula(statements, tuple(sorted(constants)))

    def _name(self, varying=False):
        """An unused one first. If it is to vary from element to element, no scalar."""
        for names in (self._unused, self._random.sample(self._known, len(self._known))):
            for name in names:
                if not (varying and name[0] == "s"):
                    names.remove(name)
                    return name
        return self._name()

    def _operand(self, depth):
        if depth > 0 and self._random.random() < 0.4:
            return self._term(depth)
        return self._random.choice(self._numbers) if self._random.random() < 0.2 else self._name()

    def _term(self, depth):
        operation = next(self._operations)
        first = self._term(depth - 1) if depth > 1 else self._name(varying=True)
        operands = [first, *(self._operand(depth - 1) for _ in range(ARITY[operation] - 1))]
        if operation in NEED_POSITIVE:
            operands[0] = ("+", ("abs", first), "0.5")
        elif operation == "clamp":
            operands[1:] = [("neg", ("abs", operands[1])), ("abs", operands[2])]
        elif operation in ("?:", "where", "!", "&&", "||"):
            operands[0] = (self._random.choice(COMPARISONS[2:]), first, self._name())
        term = (operation, *operands)
        return ("+", term, self._name()) if operation in GIVE_TRUTH else term
