autocmd BufNewFile,BufRead *.wire setlocal filetype=wire commentstring=//\ %s noexpandtab
