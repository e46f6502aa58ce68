# Both hooks are serial because hdrlint reads the whole project and starts its own workers.
# The `--` keeps a file whose name starts with a dash from being taken for an option.
- id: hdrlint
  name: hdrlint
  description: Check the includes and headers of C and C++ code.
  entry: hdrlint check --force-exclude
  args: ["--"]
  language: python
  files: &c-family '(?i)\.(c|cc|cp|cpp|cxx|c\+\+|ccm|cppm|cxxm|c\+\+m|ixx|m|mm|cu|cuh|h|hh|hpp|hxx|h\+\+|inc|def|inl|ipp|tpp|tcc|txx)$'
  require_serial: true

- id: hdrlint-fix
  name: hdrlint --fix
  description: Apply the safe fixes to the includes and headers of C and C++ code.
  entry: hdrlint check --force-exclude --fix
  args: ["--"]
  language: python
  files: *c-family
  require_serial: true
