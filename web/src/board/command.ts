/** Writes one argument of a command, so that a shell takes it as text. */
function quote(text: string): string {
	if (/^[\w.-]+$/.test(text)) return text;
	// Double quotes work in the shells of Windows too, but do not tame every character.
	return /["$`\\!%“”„]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}

export const followCommand = (link: string, name: string) => `retrowire follow ${quote(link)} --name ${quote(name)}`;
