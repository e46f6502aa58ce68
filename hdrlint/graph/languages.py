"""Which language each file is in, where its extension does not say."""

from collections.abc import Collection

from hdrlint.graph.model import Node
from hdrlint.project.languages import Language, Role, classify


def assign_languages(files: Collection[Node]) -> None:
    """A header that C code includes is C. Others follow their includers, then contents."""
    decided: set[Node] = set()
    for node in files:
        language = classify(node.basename)[1]
        if not node.is_header and node.flags.language == "c++":
            language = Language.CXX
        if language:
            node.language = language
            decided.add(node)
    sources = [node for node in decided if node.role is Role.SOURCE]
    for language in (Language.C, Language.CXX, Language.CUDA, Language.OBJC):
        spread = [node for node in decided if node.language is language]
        for node in spread:
            for edge in node.edges:
                is_cxx_only = language is Language.C and "defined(__cplusplus)" in edge.condition
                if edge.target not in decided and not edge.is_guess and not is_cxx_only:
                    edge.target.language = language
                    decided.add(edge.target)
                    spread.append(edge.target)
    is_all_cxx = bool(sources) and all(node.language is not Language.C for node in sources)
    for node in files:
        if node not in decided and (is_all_cxx or node.outline.looks_like_cxx):
            node.language = Language.CXX
