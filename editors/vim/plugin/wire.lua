-- Starts "retrowire schema lsp" for .wire files in Neovim 0.7 and later. One server serves them all.
local config = { name = "retrowire", cmd = { vim.g.retrowire_command or "retrowire", "schema", "lsp" } }
local client

local function attach(event)
	if vim.lsp.start then
		vim.lsp.start(config)
	else
		if not client or vim.lsp.client_is_stopped(client) then
			client = vim.lsp.start_client(config)
		end
		if client then
			vim.lsp.buf_attach_client(event.buf, client)
		end
	end
	vim.bo.omnifunc, vim.bo.tagfunc = "v:lua.vim.lsp.omnifunc", "v:lua.vim.lsp.tagfunc"
	vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = event.buf })
	vim.api.nvim_buf_create_user_command(event.buf, "WireFormat", function()
		(vim.lsp.buf.format or vim.lsp.buf.formatting_sync)()
	end, {})
end

vim.api.nvim_create_autocmd("FileType", { pattern = "wire", callback = attach })
