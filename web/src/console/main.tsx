import "../shared/base.css";
import { render } from "preact";
import { Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";

followTheme();
render(<Shell>{null}</Shell>, document.body);
