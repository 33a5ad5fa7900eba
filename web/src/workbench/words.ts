// The words of the schema language, and which of them may be typed where.
import {
	actions,
	allKeywords,
	attributes,
	builtInTypes,
	choices,
	declarations,
	derivations,
	integer,
	settings,
	statements,
} from "./words.gen";

export const keywords = new Set(allKeywords);

/** Integers have any width, so the list of built-in types is not all of them. */
export const isType = (word: string) => /^[A-Z]/.test(word) || integer.test(word) || builtInTypes.includes(word);

export interface Suggestion {
	label: string;
	type: "keyword" | "type" | "variable";
}

const as = (type: Suggestion["type"], labels: string[]) => [...new Set(labels)].map((label) => ({ label, type }));

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1] ?? "");

const withoutCommentsAndText = (text: string) => text.replace(/\/\/.*|"(?:[^"\\\n]|\\.)*"/g, "");

/**
 * Returns what may be typed after some text, which ends where the word that is being typed begins. The whole schema
 * gives the names that are declared in it.
 */
export function suggest(before: string, schema: string): Suggestion[] {
	const code = withoutCommentsAndText(before);
	const line = before.slice(before.lastIndexOf("\n") + 1);
	const statement = code.split(/[\n;{}]/).at(-1) ?? "";
	if (line.includes("//") || statement.includes('"')) return [];

	const declared = (kinds: string) => captures(schema, new RegExp(`^\\s*(?:${kinds})\\s+(\\w+)`, "gm"));
	const topLevel = [...code.matchAll(/^(\w+)\b.*\{/gm)].at(-1);
	const inBlock = code.split("{").length > code.split("}").length;
	const fields = as("variable", captures(code.slice(topLevel?.index), /(\w+):/g));
	const values = choices.get(/(\w+)\s+$/.exec(statement)?.[1] ?? "");

	if (statement.trim() === "") {
		return as("keyword", !inBlock ? declarations : topLevel?.[1] === "protocol" ? settings : statements);
	}
	if (values) return as("keyword", values);
	if (/^\s*(message|group|reserved)\s[^:]*[=,]\s*$/.test(statement)) return as("type", declared("group"));
	if (/^\s*(states|prelude)\s|\benter\s+$/.test(statement)) return as("type", declared("group"));
	if (/^\s*after\s+$/.test(statement)) return as("type", declared("message"));
	if (/^\s*after\s+\w+:\s*$/.test(statement)) return as("keyword", actions);
	if (/^\s*include\s+$/.test(statement)) return as("type", declared("struct"));
	if (/^\s*(else\s+)?(if|switch)\s|[[(][^\])]*$/.test(statement)) {
		return [...fields, ...as("variable", declared("const|feature")), ...as("type", builtInTypes.slice(0, 3))];
	}
	if (/(:|^\s*type\s+\w+\s*=)\s*(optional\s+|\[[^\]]*\])*$/.test(statement)) {
		return as("type", [...builtInTypes, ...declared("type|enum|flags|struct|group|extern")]);
	}
	if (/:.*=\s*$/.test(statement)) return as("keyword", derivations);
	return /:.*\s$/.test(statement) ? as("keyword", attributes) : [];
}
