// Installs what several suites share, so that they can run side by side, and prints bubblewrap's path.
import { installAgent } from "../agents/support/install";
import { bubblewrap, codeServer } from "./tools";

codeServer();
installAgent("claude");
console.log(bubblewrap());
