"""Ready-made blocks: groups of linked nodes, with the procedures that operate them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, pairwise

from apstudio.i18n import N_, _
from apstudio.model.annotations import Group
from apstudio.model.arranging.fragment import InsertedItems
from apstudio.model.arranging.layout import Point, node_spacing
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.project import Project

# In these texts {n} is the block's number, and the other fields are the IDs of its nodes.
_NAMES_PROGRAM = """
def teach_names{n}(words):
    for word in words:
        present({Coder}, word)
        learn({Names})

def show_name{n}(word):
    reset({Names})
    present({Coder}, word)
"""
_LEVEL_PROGRAM = """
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
_SEQUENCE_PROGRAM = """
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
_SEQUENCE_SHIFTS = (1, 2, 3)


class _BlockBuilder:
    """Adds the nodes of one block in a row from left to right, and collects its procedures."""

    def __init__(self, diagram: Diagram, at: Point, base: Node | None) -> None:
        self.diagram, self._at = diagram, at
        self.nodes: list[Node] = []
        self.names = {"base": base.id} if base else {}
        self.procedures = ""
        used = {*diagram.graph, *re.findall(r"[^\W\d]\w*", getattr(diagram, "program", ""))}
        endings = {ending[0] for name in used if (ending := re.search(r"[0-9]+$", name))}
        self.number = next(number for number in count(1) if str(number) not in endings)

    def add(self, stem: str, kind: str, down: float = 0, **options: object) -> str:
        width, height = node_spacing(self.diagram)
        at = self._at[0] + width * len(self.nodes), self._at[1] + height * down
        node_id = self.diagram.unique_id(stem) if self.diagram.compact else f"{stem}{self.number}"
        self.nodes.append(self.diagram.add(node_id, kind, at=at, label="", key=None, **options))
        self.names[stem] = node_id
        return node_id

    def base(self) -> str:
        """Return the ID of the field to build on. If none was selected, add one with a coder."""
        if "base" not in self.names:
            _build_names(self)
        return self.names["base"]


@dataclass(frozen=True)
class Block:
    name: str
    title: str
    help: str
    build: Callable[[_BlockBuilder], None]
    stackable: bool = False

    def insert(self, diagram: Diagram, at: Point, base: Node | None = None) -> InsertedItems:
        """Add the block with its first node at `at`. The caller must roll back if this raises."""
        builder = _BlockBuilder(diagram, at, base if self.builds_on(base) else None)
        self.build(builder)
        members = frozenset(node.key for node in builder.nodes)
        group = Group(diagram.annotations.next_number(), f"{_(self.title)} {builder.number}", members)
        diagram.set_annotations(diagram.annotations.with_annotation(group))
        if isinstance(diagram, Project):
            text = builder.procedures.format(n=builder.number, **builder.names)
            diagram.program = (diagram.program.rstrip("\n") + "\n" + text).lstrip("\n")
        return InsertedItems([node.id for node in builder.nodes], [group.number])

    def builds_on(self, node: Node | None) -> bool:
        return self.stackable and node is not None and node.kind.name == "associative"


def _build_names(builder: _BlockBuilder) -> None:
    builder.diagram.link(builder.add("Coder", "coder"), builder.add("Names", "associative"))
    builder.names["base"] = builder.names["Names"]
    builder.procedures += _NAMES_PROGRAM


def _build_level(builder: _BlockBuilder) -> None:
    parts, link = builder.base(), builder.diagram.link
    buffer = builder.add("Buffer", "buffer", 1, level=builder.number % 1000)
    wholes = builder.add("Wholes", "associative")
    link(parts, buffer)
    link(buffer, wholes)
    link(buffer, wholes, effect="inhibit")
    link(wholes, parts)
    builder.procedures += _LEVEL_PROGRAM


def _build_sequences(builder: _BlockBuilder) -> None:
    items, link = builder.base(), builder.diagram.link
    chain, sequences = builder.add("Chain", "buffer", 1.5), builder.add("Sequences", "associative")
    link(chain, sequences)
    for place in _SEQUENCE_SHIFTS:
        link(items, chain, shift=place)
        link(sequences, items, shift=-place)
    builder.procedures += _SEQUENCE_PROGRAM


def _build_chain(builder: _BlockBuilder, bend: float = 0) -> None:
    kind = next(kind for kind in builder.diagram.kinds if kind.inputs and kind.outputs)
    for source, target in pairwise(
        [builder.add(kind.abbreviation, kind.name, down) for down in (0, bend, 0)]
    ):
        builder.diagram.link(source, target)


def _build_loop(builder: _BlockBuilder) -> None:
    _build_chain(builder, 1)
    builder.diagram.link(builder.nodes[-1].id, builder.nodes[0].id)


_PROJECT_BLOCKS = (
    Block("names", N_("Memory of names"), N_("A coder and a field that learns its names."), _build_names),
    Block(
        "level",
        N_("Level of a hierarchy"),
        N_("Binds the assemblies of the selected field into wholes, recognizes them and takes them apart."),
        _build_level,
        stackable=True,
    ),
    Block(
        "sequences",
        N_("Memory of sequences"),
        N_("Keeps up to three assemblies of the selected field in their order."),
        _build_sequences,
        stackable=True,
    ),
)
_INTERIOR_BLOCKS = (
    Block("chain", N_("Chain"), N_("Three nodes, each feeding the next."), _build_chain),
    Block("loop", N_("Feedback loop"), N_("Three nodes in a ring."), _build_loop),
)


def available_blocks(diagram: Diagram) -> tuple[Block, ...]:
    return _INTERIOR_BLOCKS if diagram.compact else _PROJECT_BLOCKS
