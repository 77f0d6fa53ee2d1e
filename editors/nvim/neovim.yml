# Tells selene about the one global that Neovim adds.
base: lua51
globals:
  vim:
    any: true
