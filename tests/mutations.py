"""Seeded damage to nested lists and dicts, for fuzzing the readers of fits and configurations."""

import copy

ODD_VALUES = (0, 1, -1, 2, 7, 0.5, 1e-300, 1e300, 10**9, 2**31, 2**70, True, "", "x", [], [[1]], {})


def _places(node):
    if isinstance(node, list | dict):
        for key in range(len(node)) if isinstance(node, list) else node:
            yield node, key
            yield from _places(node[key])


def mutated(tree, random, odd_values=ODD_VALUES):
    """A copy with one entry removed, made odd, or replaced by another part of the tree."""
    tree = copy.deepcopy(tree)
    places = list(_places(tree))
    (parent, key), (donor, donor_key) = random.choices(places, k=2)
    if (chance := random.random()) < 0.15:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(donor[donor_key] if chance < 0.3 else random.choice(odd_values))
    return tree
