"""For retrowire proxy --hook 'python3 hook.py': shouts every text, and drops what mentions gold."""
import json
import sys

for line in sys.stdin.buffer:
    message = json.loads(line)
    text = message.get("fields", {}).get("text")
    if isinstance(text, str):
        message["fields"]["text"] = text.upper()
    print(json.dumps([] if "gold" in str(text) else [message]), flush=True)
