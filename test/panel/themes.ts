export const THEMES = ["dark", "light", "high-contrast", "high-contrast-light"] as const;
export type Theme = (typeof THEMES)[number];

/** The colours that the panel uses, as VS Code 1.114 resolves them for its Modern and High Contrast themes. */
const COLOURS: Record<string, (string | null)[]> = {
  "button-background": ["#0078d4", "#005fb8", "#000000", "#0f4a85"],
  "button-border": ["#ffffff1a", "#0000001a", "#6fc3df", "#0f4a85"],
  "button-foreground": ["#ffffff", "#ffffff", "#ffffff", "#ffffff"],
  "button-hoverBackground": ["#026ec1", "#0258a8", "#000000", "#0f4a85"],
  "button-secondaryBackground": ["#00000000", "#e5e5e5", null, "#ffffff"],
  "button-secondaryForeground": ["#cccccc", "#3b3b3b", "#ffffff", "#292929"],
  "button-secondaryHoverBackground": ["#2b2b2b", "#cccccc", null, null],
  "checkbox-background": ["#313131", "#f8f8f8", "#000000", "#ffffff"],
  "checkbox-border": ["#3c3c3c", "#cecece", "#6fc3df", "#0f4a85"],
  contrastActiveBorder: [null, null, "#f38518", "#006bbd"],
  contrastBorder: [null, null, "#6fc3df", "#0f4a85"],
  "debugTokenExpression-name": ["#c586c0", "#9b46b0", "#ffffff", "#292929"],
  "debugTokenExpression-number": ["#b5cea8", "#098658", "#89d185", "#098658"],
  "debugTokenExpression-string": ["#ce9178", "#a31515", "#f48771", "#a31515"],
  "diffEditor-insertedTextBackground": ["#9ccc2c33", "#9ccc2c40", null, null],
  "diffEditor-insertedTextBorder": [null, null, "#33ff2e", "#374e06"],
  "diffEditor-removedTextBackground": ["#ff000033", "#ff000033", null, null],
  "diffEditor-removedTextBorder": [null, null, "#ff008f", "#ad0707"],
  "dropdown-background": ["#313131", "#ffffff", "#000000", "#ffffff"],
  "dropdown-border": ["#3c3c3c", "#cecece", "#6fc3df", "#0f4a85"],
  "dropdown-foreground": ["#cccccc", "#3b3b3b", "#ffffff", "#292929"],
  "editor-background": ["#1f1f1f", "#ffffff", "#000000", "#ffffff"],
  "editor-foreground": ["#cccccc", "#3b3b3b", "#ffffff", "#292929"],
  "editorError-foreground": ["#f14c4c", "#e51400", "#f48771", "#b5200d"],
  "editorInfo-foreground": ["#59a4f9", "#0063d3", "#59a4f9", "#0063d3"],
  "editorWarning-foreground": ["#cca700", "#bf8803", "#ffd370", "#895503"],
  "editorWidget-background": ["#202020", "#f8f8f8", "#0c141f", "#ffffff"],
  focusBorder: ["#0078d4", "#005fb8", "#f38518", "#006bbd"],
  foreground: ["#cccccc", "#3b3b3b", "#ffffff", "#292929"],
  "gitDecoration-addedResourceForeground": ["#81b88b", "#587c0c", "#a1e3ad", "#374e06"],
  "gitDecoration-modifiedResourceForeground": ["#e2c08d", "#895503", "#e2c08d", "#895503"],
  "gitDecoration-untrackedResourceForeground": ["#73c991", "#007100", "#73c991", "#007100"],
  "input-background": ["#313131", "#ffffff", "#000000", "#ffffff"],
  "input-border": ["#3c3c3c", "#cecece", "#6fc3df", "#0f4a85"],
  "input-foreground": ["#cccccc", "#3b3b3b", "#ffffff", "#292929"],
  "input-placeholderForeground": ["#989898", "#767676", "#ffffffb2", "#292929b2"],
  "inputOption-activeBackground": ["#2489db82", "#bed6ed", "#00000000", "#00000000"],
  "inputOption-activeBorder": ["#2488db", "#005fb8", "#6fc3df", "#0f4a85"],
  "inputOption-activeForeground": ["#ffffff", "#000000", "#ffffff", "#292929"],
  "panel-border": ["#2b2b2b", "#e5e5e5", "#6fc3df", "#0f4a85"],
  "panelTitle-activeBorder": ["#0078d4", "#005fb8", "#6fc3df", "#b5200d"],
  "symbolIcon-variableForeground": ["#75beff", "#007acc", "#75beff", "#007acc"],
  "terminal-ansiCyan": ["#11a8cd", "#0598bc", "#00cdcd", "#0598bc"],
  "textLink-foreground": ["#4daafc", "#005fb8", "#21a6ff", "#0f4a85"],
  "toolbar-hoverBackground": ["#5a5d5e4f", "#b8b8b84f", null, null],
  "widget-shadow": ["#0000005c", "#00000029", null, null],
};

const FONTS = `:root {
  --vscode-font-family: system-ui, "Ubuntu", "Droid Sans", sans-serif;
  --vscode-font-size: 13px;
  --vscode-editor-font-family: "Droid Sans Mono", monospace;
  --vscode-editor-font-size: 13px;
}`;

export function themeCss() {
  const rules = THEMES.map((theme, index) => {
    const defined = Object.entries(COLOURS).filter(([, values]) => values[index]);
    return `[data-theme="${theme}"] { ${defined.map(([name, values]) => `--vscode-${name}: ${values[index]};`).join(" ")} }`;
  });
  return [FONTS, ...rules].join("\n");
}
