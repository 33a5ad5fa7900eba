import "../shared/base.css";
import "../inspector/styles/layout.css";
import "../inspector/styles/list.css";
import "../inspector/styles/message.css";
import "./comparison.css";
import { render } from "preact";
import { Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";
import { Comparison } from "./comparison";

followTheme();
render(
	<Shell>
		<Comparison />
	</Shell>,
	document.body,
);
