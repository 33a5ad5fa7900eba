-- Worlds: a room may be on another server.

function game.observe(_, name, values)
	if name == "Redirect" or name == "RedirID" then
		follow(values.port)
	end
end
