import "../shared/base.css";
import "../inspector/styles/layout.css";
import "../inspector/styles/message.css";
import "./workbench.css";
import { render } from "preact";
import { Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";
import { Workbench } from "./workbench";

followTheme();
render(
	<Shell>
		<Workbench />
	</Shell>,
	document.body,
);
