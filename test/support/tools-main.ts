// Installs code-server and bubblewrap where they are missing, and prints bubblewrap's path.
import { bubblewrap, codeServer } from "./tools";

codeServer();
console.log(bubblewrap());
