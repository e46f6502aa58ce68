"""What a file's extension says about it."""

from enum import Enum


class Language(Enum):
    C = "c"
    CXX = "c++"
    OBJC = "objective-c"
    CUDA = "cuda"


class Role(Enum):
    SOURCE = "source"
    HEADER = "header"
    FRAGMENT = "fragment"  # part of its includer: a list, a table, template bodies


_TABLE: tuple[tuple[Role, Language | None, str], ...] = (
    (Role.SOURCE, Language.C, "c"),
    (Role.SOURCE, Language.CXX, "cc cpp cxx c++ cp cppm ccm cxxm c++m ixx"),
    (Role.SOURCE, Language.OBJC, "m mm"),
    (Role.SOURCE, Language.CUDA, "cu"),
    (Role.HEADER, None, "h"),
    (Role.HEADER, Language.CXX, "hh hpp hxx h++"),
    (Role.HEADER, Language.CUDA, "cuh"),
    (Role.FRAGMENT, None, "inc def inl"),
    (Role.FRAGMENT, Language.CXX, "ipp tpp tcc txx"),
)
_KINDS = {
    extension: (role, language)
    for role, language, extensions in _TABLE
    for extension in extensions.split()
}
# Make, assemblers, Fortran, Pascal, linkers and MATLAB use these too.
_SHARED_EXTENSIONS = (".inc", ".def", ".m")


def has_shared_extension(name: str) -> bool:
    return name.lower().endswith(_SHARED_EXTENSIONS)


def is_c_family(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _KINDS


def classify(name: str) -> tuple[Role, Language | None]:
    """Return a file's role, and its language unless includers and contents must decide it."""
    _, dot, extension = name.rpartition(".")
    if not dot:
        return Role.HEADER, None
    if extension == "C":  # C++ to GCC and C to DOS
        return Role.SOURCE, None
    return _KINDS.get(extension.lower(), (Role.FRAGMENT, None))
