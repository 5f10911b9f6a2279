/** The package's version, set by the bundler. */
declare const ANTEROOM_VERSION: string;

declare module "*.css";
