-- Run with `nvim -l`. Passes API calls, one JSON list a line, to an embedded Neovim that takes
-- keys as it would from a user. This spares the tests a msgpack client.
local command = { vim.v.progpath, "--clean", "-n", "--embed", "--headless" }
local editor = vim.fn.jobstart(command, { rpc = true })

for line in io.input():lines() do
  local ok, result = pcall(vim.rpcrequest, editor, unpack(vim.json.decode(line)))
  io.write(vim.json.encode({ ok, result }), "\n")
  io.flush()
end
vim.fn.jobstop(editor)
