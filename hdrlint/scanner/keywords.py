"""The words that the languages and their compilers reserve, by the part that they play."""

from collections.abc import Mapping

from hdrlint.scanner.records import Trait


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ISO_C = _words(
    "auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef "
    "union unsigned void volatile while"
)
ISO_CXX = (ISO_C - {"restrict"}) | _words(
    "alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class compl "
    "concept const_cast consteval constexpr constinit co_await co_return co_yield decltype delete "
    "dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public reinterpret_cast requires static_assert "
    "static_cast template this thread_local throw true try typeid typename using virtual wchar_t "
    "xor xor_eq"
)

QUALIFIERS = _words(
    "const volatile restrict __restrict __restrict__ __const __const__ __volatile __volatile__ "
    "_Nullable _Nonnull _Null_unspecified __unaligned __ptr32 __ptr64"
)
STATEMENTS = _words("if for while do switch return goto break continue else case default try throw")
POINTERS = _words("* & && ^")
SELECTORS = _words(". -> ::")
BRACKETS = {"(": ")", "[": "]", "{": "}"}

# Each is followed by brackets that say nothing about what is declared.
ATTRIBUTES = _words(
    "__attribute__ __attribute __declspec alignas _Alignas __asm__ __asm asm _Pragma __pragma"
)
ATTRIBUTE_TRAITS: Mapping[str, int] = {
    spelling: trait
    for name, trait in {
        "weak": Trait.MERGEABLE,
        "common": Trait.MERGEABLE,
        "selectany": Trait.MERGEABLE,
        "gnu_inline": Trait.MERGEABLE,
        "constructor": Trait.RUNS_CODE,
        "destructor": Trait.RUNS_CODE,
        "section": Trait.RUNS_CODE,
        "used": Trait.RUNS_CODE,
    }.items()
    for spelling in (name, f"__{name}__")
}
# Each is followed by brackets that give a type.
TYPE_OPERATORS = _words(
    "decltype typeof __typeof__ __typeof typeof_unqual __decltype _Atomic _BitInt __underlying_type"
)
FUNCTION_SUFFIXES = QUALIFIERS | _words("& && noexcept throw override final sealed")
ASSERTIONS = _words("static_assert _Static_assert")

_TYPES = _words(
    "void char short int long float double signed unsigned auto _Bool _Complex _Imaginary "
    "__int8 __int16 __int32 __int64 __int128 __int128_t __uint128_t __signed__ __signed "
    "__complex__ _Float16 _Float32 _Float64 _Float128 __float128 __fp16 __auto_type "
    "__builtin_va_list"
)
_SPECIFIERS: Mapping[str, int] = {
    **dict.fromkeys(QUALIFIERS, 0),
    **dict.fromkeys(_words("register _Noreturn _Thread_local __thread __extension__"), 0),
    **dict.fromkeys(_words("__cdecl __stdcall __fastcall __thiscall __vectorcall"), 0),
    **dict.fromkeys(_words("inline __inline __inline__ __forceinline _inline"), Trait.INLINE),
    "static": Trait.STATIC,
    "extern": Trait.EXTERN,
    "typedef": Trait.TYPEDEF,
}
_CXX_SPECIFIERS: Mapping[str, int] = {
    **dict.fromkeys(_words("virtual explicit mutable thread_local constinit typename export"), 0),
    **dict.fromkeys(_words("__host__ __device__ __global__ __shared__ __constant__"), 0),
    "__managed__": 0,
    "__forceinline__": Trait.INLINE,
    "constexpr": Trait.CONSTEXPR,
    "consteval": Trait.CONSTEXPR,
    "friend": Trait.FRIEND,
}
_BUILT_IN = _words(
    "_Alignof __alignof__ __alignof _Generic _Static_assert __func__ __FUNCTION__ __FILE__ "
    "__PRETTY_FUNCTION__ __LINE__ __DATE__ __TIME__ __COUNTER__ __VA_ARGS__ __VA_OPT__ __try "
    "__except __finally __leave __label__ __real__ __imag__ defined"
)
PUNCTUATION = _words(
    "( ) [ ] , ; . -> ->* .* :: : ? ... + - * / % ^ & | ~ ! = < > += -= *= /= %= ^= &= |= << >> "
    ">>= <<= == != <= >= && || ++ -- # ##"
) | {""}


class Dialect:
    """The tables for C, or for C++."""

    def __init__(self, cxx: bool) -> None:
        self.cxx = cxx
        self.types = _TYPES | _words("bool wchar_t char8_t char16_t char32_t" if cxx else "")
        self.specifiers = {**_SPECIFIERS, **(_CXX_SPECIFIERS if cxx else {})}
        self.tags = _words("struct union enum class" if cxx else "struct union enum")
        self.openers = self.tags.union(self.specifiers)  # of a declaration
        # In C, `alignas` is a macro from a header, so a use of it must be seen.
        self.keywords = (
            (ISO_CXX | {"override", "final"} if cxx else ISO_C)
            | (ATTRIBUTES - {"alignas"})
            | TYPE_OPERATORS
            | _BUILT_IN
            | self.types
            | self.specifiers.keys()
        )


C = Dialect(cxx=False)
CXX = Dialect(cxx=True)


def looks_like_macro(name: str) -> bool:
    return (
        (name.isupper() and len(name) > 2) or name.startswith("__") or name[:1] == name[-1:] == "_"
    )
