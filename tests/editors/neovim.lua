-- Runs in a headless Neovim that has the example's src/main.c open.

local main = vim.api.nvim_get_current_buf()

local function wait_for(expected)
  local function shown()
    local rules = vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(main))
    table.sort(rules)
    return table.concat(rules, " ")
  end
  assert(vim.wait(30000, function() return shown() == expected end), "it shows: " .. shown())
end

local succeeded, problem = pcall(function()
  wait_for("transitive-include unused-include")
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  wait_for("transitive-include")
  vim.cmd.write()

  vim.cmd.split("src/utils.h")
  vim.cmd([[%substitute/#include <stdlib.h>/void free(void *);/]])
  wait_for("")
end)
io.stderr:write(problem or "")
vim.cmd(succeeded and "quitall!" or "cquit")
