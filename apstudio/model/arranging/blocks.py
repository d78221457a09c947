"""Ready blocks: a few linked nodes in a group, with the procedures that work them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, pairwise

from apstudio.i18n import N_, _
from apstudio.model.arranging.fragment import Inserted
from apstudio.model.arranging.layout import Point, pitch
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.model.sheet import Group

# In these texts {n} is the block's number, and the other fields are the IDs of its nodes.
_NAMES = """
def teach_names{n}(words):
    for word in words:
        present({Coder}, word)
        learn({Names})

def show_name{n}(word):
    reset({Names})
    present({Coder}, word)
"""
_LEVEL = """
def begin_whole{n}():
    reset({Buffer}), reset({Wholes})

def add_part{n}():
    send({base}, {Buffer})

def learn_whole{n}(label):
    normalize({Buffer})
    send({Buffer}, {Wholes})
    learn({Wholes}, label=label)

def recognize_whole{n}():
    normalize({Buffer})
    send({Buffer}, {Wholes})
    settle({Wholes})
    return best({Wholes}) if overlap({Wholes}, {Buffer}) >= 0.1 else None

def parts_of_whole{n}():
    wholes, found = names({Wholes}), []
    with hold({Wholes}):
        reset({Buffer})
        while count({Wholes}) > 0:
            reset({base})
            send({Wholes}, {base})
            settle({base})
            if best({base}) is None or best({base}) in found:
                break
            found.append(best({base}))
            send({base}, {Buffer})
            inhibit({Buffer}, {Wholes})
    # A part can be missed or mistaken, so ask whether these make the very same whole.
    normalize({Buffer})
    reset({Wholes})
    send({Buffer}, {Wholes})
    same = any([name] != found and overlap({Wholes}, name) == 1 for name in wholes)
    return found if same else None
"""
_SEQUENCE = """
def begin_sequence{n}():
    reset({Chain}), reset({Sequences})

def add_item{n}(place):
    send({base}, {Chain}, shift=place)

def learn_sequence{n}(label):
    normalize({Chain})
    send({Chain}, {Sequences})
    learn({Sequences}, label=label)

def recognize_sequence{n}():
    normalize({Chain})
    send({Chain}, {Sequences})
    settle({Sequences})
    return best({Sequences}) if overlap({Sequences}, {Chain}) >= 0.1 else None

def item_at{n}(place):
    reset({base})
    send({Sequences}, {base}, shift=-place)
    cue = set(active({base}))
    settle({base})
    # An empty place recalls some item by chance, which holds little of the cue.
    kept = cue.intersection(active({base}))
    return best({base}) if names({Sequences}) and len(kept) > len(cue) / 10 else None
"""
_PLACES = (1, 2, 3)


class _Site:
    """A block being built, in a row from left to right."""

    def __init__(self, diagram: Diagram, at: Point, base: Node | None) -> None:
        self.diagram, self._at = diagram, at
        self.made: list[Node] = []
        self.names = {"base": base.id} if base else {}
        self.procedures = ""
        used = {node.id for node in diagram.nodes} | set(
            re.findall(r"[^\W\d]\w*", getattr(diagram, "program", ""))
        )
        endings = {ending[0] for name in used if (ending := re.search(r"[0-9]+$", name))}
        self.number = next(number for number in count(1) if str(number) not in endings)

    def add(self, stem: str, kind: str, down: float = 0, **options: object) -> str:
        wide, high = pitch(self.diagram)
        at = self._at[0] + wide * len(self.made), self._at[1] + high * down
        node_id = self.diagram.free_id(stem) if self.diagram.compact else f"{stem}{self.number}"
        self.made.append(self.diagram.add(node_id, kind, at=at, label="", key=None, **options))
        self.names[stem] = node_id
        return node_id

    def base(self) -> str:
        """The field to build on: the one chosen, or else a new one with a coder."""
        if "base" not in self.names:
            _names(self)
        return self.names["base"]


@dataclass(frozen=True)
class Block:
    name: str
    title: str
    help: str
    build: Callable[[_Site], None]
    stacks: bool = False
    """Whether it is built on a selected associative field."""

    def insert(self, diagram: Diagram, at: Point, base: Node | None = None) -> Inserted:
        """Its first node stands `at`. Call it within an edit."""
        site = _Site(diagram, at, base if self.builds_on(base) else None)
        self.build(site)
        members = frozenset(node.key for node in site.made)
        group = Group(diagram.sheet.free_number(), f"{_(self.title)} {site.number}", members)
        diagram.set_sheet(diagram.sheet.with_mark(group))
        if isinstance(diagram, Project):
            text = site.procedures.format(n=site.number, **site.names)
            diagram.program = (diagram.program.rstrip("\n") + "\n" + text).lstrip("\n")
        return Inserted([node.id for node in site.made], [group.number])

    def builds_on(self, node: Node | None) -> bool:
        return self.stacks and node is not None and node.kind.name == "associative"


def _names(site: _Site) -> None:
    site.diagram.link(site.add("Coder", "coder"), site.add("Names", "associative"))
    site.names["base"] = site.names["Names"]
    site.procedures += _NAMES


def _level(site: _Site) -> None:
    parts, link = site.base(), site.diagram.link
    buffer = site.add("Buffer", "buffer", 1, level=site.number % 1000)
    wholes = site.add("Wholes", "associative")
    link(parts, buffer)
    link(buffer, wholes)
    link(buffer, wholes, effect="inhibit")
    link(wholes, parts)
    site.procedures += _LEVEL


def _sequences(site: _Site) -> None:
    items, link = site.base(), site.diagram.link
    chain, sequences = site.add("Chain", "buffer", 1.5), site.add("Sequences", "associative")
    link(chain, sequences)
    for place in _PLACES:
        link(items, chain, shift=place)
        link(sequences, items, shift=-place)
    site.procedures += _SEQUENCE


def _chain(site: _Site, bend: float = 0) -> None:
    kind = next(kind for kind in site.diagram.kinds if kind.inputs and kind.outputs)
    for source, target in pairwise([site.add(kind.abbreviation, kind.name, down) for down in (0, bend, 0)]):
        site.diagram.link(source, target)


def _loop(site: _Site) -> None:
    _chain(site, 1)
    site.diagram.link(site.made[-1].id, site.made[0].id)


_OUTER = (
    Block("names", N_("Memory of names"), N_("A coder and a field that learns its names."), _names),
    Block(
        "level",
        N_("Level of a hierarchy"),
        N_("Binds the assemblies of the selected field into wholes, recognizes them and takes them apart."),
        _level,
        stacks=True,
    ),
    Block(
        "sequences",
        N_("Memory of sequences"),
        N_("Keeps up to three assemblies of the selected field in their order."),
        _sequences,
        stacks=True,
    ),
)
_INNER = (
    Block("chain", N_("Chain"), N_("Three nodes, each feeding the next."), _chain),
    Block("loop", N_("Feedback loop"), N_("Three nodes in a ring."), _loop),
)


def blocks_for(diagram: Diagram) -> tuple[Block, ...]:
    return _INNER if diagram.compact else _OUTER
