"""Whether a header that leans on another gets it from the headers that include it."""

from hdrlint.analysis.leaning import Leaning
from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.reach import Reach, mask_of

_DEEPEST = 8


class Serving:
    """The answers below one included header. All the files that include it share them."""

    def __init__(
        self, leaning: Leaning, view: Reach, top: Node, within: Mask, shortened: Mask
    ) -> None:
        self._leaning = leaning
        self._view = view
        self._top = top
        self._within = within
        self._shortened = shortened
        self._known: dict[tuple[Node, Mask], bool] = {}

    def serves(self, header: Node, lenders: Mask) -> bool:
        """Whether a lender comes before a header on every way to it."""
        key = header, lenders
        if key not in self._known:
            is_below = bool(lenders & self._view.maybe(self._top))
            self._known[key] = is_below and (
                self._brings(header, lenders) or self._precedes(lenders, header, self._within, 0)
            )
        return self._known[key]

    def _brings(self, header: Node, lenders: Mask) -> bool:
        """Whether a header includes a lender itself, or will once its own finding is fixed."""
        added = (edge.target for edge in self._view.edges(header) if edge not in header.edges)
        return bool((self._view.always(header) | mask_of(added)) & lenders)

    def _precedes(self, lenders: Mask, header: Node, within: Mask, depth: int) -> bool:
        view = self._view
        if header.bit & lenders:
            return True
        behind = view.maybe(header)
        if behind & lenders and not behind & self._shortened and self._leaning.stands_alone(header):
            return True
        if header is self._top or depth > _DEEPEST:
            return False
        for entry in self._leaning.entries(header, within):
            includer, position = entry.source, entry.include.position
            above = [edge for edge in view.edges(includer) if edge.include.position < position]
            if not (
                view.assures(above, lenders, entry.condition + header.ambient)
                or self._precedes(lenders, includer, within & ~header.bit, depth + 1)
            ):
                return False
        return True
