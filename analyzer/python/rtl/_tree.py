"""The call tree."""
from __future__ import annotations

from typing import Any, Iterator

from . import _library as library
from ._library import Where, c, decode, encode, optional_number
from ._models import Cost, Operators, cost_of


class Node:
    """A frame, module, operator, runtime call or piece of GPU work."""

    __slots__ = ("_tree", "_links", "_arguments", "id", "kind", "name", "category", "start_ns",
                 "end_ns", "gpu_ns", "pid", "tid", "gpu", "stream", "recomputed", "uid")

    def __init__(self, tree: Tree, number: int) -> None:
        info = library.filled(library.NodeInfo, c.rtl_read_node, tree._pointer, number)
        self._tree = tree
        self._links: dict[str, int] = {"parent": info.parent, "child": info.first_child,
                                       "sibling": info.next_sibling, "partner": info.partner}
        self._arguments = info.dims, info.types, info.strides, info.values
        self.id = number
        self.kind = decode(info.kind)
        self.name = decode(info.name)
        self.category = library.optional_text(info.category)
        self.start_ns: int = info.start_ns
        self.end_ns: int = info.end_ns
        self.gpu_ns: int = info.gpu_ns
        self.pid = optional_number(info.pid)
        self.tid = optional_number(info.tid)
        self.gpu = optional_number(info.gpu)
        self.stream = optional_number(info.stream)
        self.recomputed: bool = info.recomputed
        self.uid = optional_number(info.uid)

    def _linked(self, link: str) -> Node | None:
        return Node(self._tree, self._links[link]) if self._links[link] else None

    def _argument_list(self, index: int) -> tuple[Any, ...]:
        return tuple(library.from_json(self._arguments[index]) or ())

    @property
    def duration_ns(self) -> int:
        return self.end_ns - self.start_ns

    @property
    def parent(self) -> Node | None:
        return Node(self._tree, self._links["parent"]) if self.id else None

    @property
    def partner(self) -> Node | None:
        """A forward operator's backward pass, or the other way round."""
        return self._linked("partner")

    @property
    def children(self) -> list[Node]:
        children = []
        child = self._linked("child")
        while child:
            children.append(child)
            child = child._linked("sibling")
        return children

    @property
    def dims(self) -> tuple[Any, ...]:
        return self._argument_list(0)

    @property
    def types(self) -> tuple[str, ...]:
        return self._argument_list(1)

    @property
    def strides(self) -> tuple[Any, ...]:
        return self._argument_list(2)

    @property
    def values(self) -> tuple[str, ...]:
        """As the trace spells them: '', 'True', '[1, 1]'."""
        return self._argument_list(3)

    def walk(self, kind: str | None = None, name: str | None = None) -> Iterator[Node]:
        """All that is below it, parents first; or only the nodes of one kind or name."""
        library.check_kind("node", kind, "root frame module operator call kernel copy fill")
        return self._walk(kind, name)

    def _walk(self, kind: str | None, name: str | None) -> Iterator[Node]:
        waiting = self.children[::-1]
        while waiting:
            node = waiting.pop()
            waiting += node.children[::-1]
            if kind in (None, node.kind) and name in (None, node.name):
                yield node

    def cost(self, backward: bool = False) -> Cost | None:
        """None if it has no model, or the trace lacks the arguments that the model needs."""
        return cost_of(library.filled(library.Cost, c.rtl_estimate_node, self._tree._pointer,
                                      self.id, backward))

    @property
    def flops(self) -> float:
        """Of the outermost operators at or below it that have a model and did GPU work."""
        total, waiting = 0.0, [self]
        while waiting:
            node = waiting.pop()
            cost = node.cost() if node.kind == "operator" and node.gpu_ns else None
            total += cost.flops if cost else 0
            waiting += [] if cost else node.children
        return total

    def subtree(self, depth: int | None = None) -> str:
        """It and what is below it, down to `depth`, as indented lines with their GPU time."""
        lines, waiting = [], [(self, 0)]
        while waiting:
            node, level = waiting.pop()
            name = "".join(each if each.isprintable() else repr(each)[1:-1] for each in node.name)
            lines.append(f"{'  ' * level}{name or node.kind} ({node.gpu_ns / 1000:.1f} us on the "
                         + ("GPU)" if node.uid is None else f"GPU, UID {node.uid})"))
            if depth is None or level < depth:
                waiting += [(child, level + 1) for child in node.children[::-1]]
        return "\n".join(lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other._tree is self._tree and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<rtl.Node {self.id}: {self.kind} {self.name}>"


class Tree(library.Handle):
    """Who called what. Trace.tree() makes one."""

    def __init__(self, trace: library.Handle, operators: Operators | None, dtype: object,
                 gpu: Where | None, python_frames: bool, capture_folder: Where | None) -> None:
        settings = library.sized(
            library.TreeSettings, models=operators and operators._pointer, gpu=encode(gpu),
            dtype=encode(None if dtype is None else str(dtype)),
            without_python_frames=not python_frames, capture_folder=encode(capture_folder))
        super().__init__(c.rtl_open_tree(trace._pointer, settings), c.rtl_close_tree, trace,
                         operators)
        self._by_uid: dict[int | None, int] = {}

    @property
    def root(self) -> Node:
        """It stands for no event, and holds all others."""
        return Node(self, 0)

    def walk(self, kind: str | None = None, name: str | None = None) -> Iterator[Node]:
        return self.root.walk(kind, name)

    def by_uid(self, uid: int) -> Node:
        """The node that a sheet's `UID` or `ex_UID` stands for."""
        if not self._by_uid:
            self._by_uid = {node.uid: node.id
                            for node in map(self.__getitem__, range(len(self))[::-1])}
        if uid is None or uid not in self._by_uid:
            raise library.Error(f"no node has the UID {uid}")
        return Node(self, self._by_uid[uid])

    def __len__(self) -> int:
        return int(c.rtl_node_count(self._pointer))

    def __getitem__(self, number: int) -> Node:
        return Node(self, range(len(self))[number])
