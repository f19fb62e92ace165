import { diffLines, type FileChange } from "../domain/change.ts";
import { ruleMatcher } from "../domain/rule.ts";

/** Each stack's sources and manifests. */
export const STACK_PATHS = {
  java: ["*.{java,kt,scala}", "pom.xml", "*.gradle{,.kts}"],
  go: ["*.go", "go.mod"],
  "c-cpp": ["*.{c,h,cc,hh,cpp,hpp,cxx,hxx,inl,cu}", "CMakeLists.txt"],
  web: ["*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte,astro,html}", "package.json"],
  android: ["*.{java,kt}", "AndroidManifest.xml", "**/res/**/*.xml", "*.gradle{,.kts}", "proguard*.pro"],
  ios: ["*.{swift,m,mm,h,entitlements}", "Info.plist", "Podfile"],
  flutter: ["*.dart", "pubspec.yaml"],
  python: ["*.{py,pyi}", "pyproject.toml"],
  rust: ["*.rs", "Cargo.toml"],
  csharp: ["*.{cs,csproj,razor,cshtml}"],
} satisfies Record<string, string[]>;

export type Stack = keyof typeof STACK_PATHS;

const ANDROID_CODE = /^\s*import (static )?androidx?\.|\bcom\.android\.|schemas\.android\.com/;
const APPLE_MANIFEST = /\.xcodeproj\/|(^|\/)(Podfile|Package\.swift)$|\.podspec$/;
const OBJECTIVE_C = /^\s*(#import|@interface|@implementation|@property)\b/;

/** The stacks of the changed files. Where an extension could mean two, the repository's manifests decide. */
export function stacksOf(files: readonly FileChange[], repositoryPaths: readonly string[]): Stack[] {
  const all = [...repositoryPaths, ...files.map(({ path }) => path)];
  const androidModules = all
    .filter((path) => /(^|\/)AndroidManifest\.xml$/.test(path))
    .map((path) => path.replace(/(src\/[^/]+\/)?AndroidManifest\.xml$/, ""));
  const hasAppleProject = all.some((path) => APPLE_MANIFEST.test(path));
  const shows = (file: FileChange, sign: RegExp): boolean => diffLines(file).some(({ text }) => sign.test(text));
  const confirms: Partial<Record<Stack, (file: FileChange) => boolean>> = {
    android: (file) => androidModules.some((module) => file.path.startsWith(module)) || shows(file, ANDROID_CODE),
    // A .m file may be MATLAB, and a header plain C.
    ios: (file) =>
      !/\.[mh]$/i.test(file.path) || shows(file, OBJECTIVE_C) || (hasAppleProject && /\.m$/i.test(file.path)),
    "c-cpp": (file) => !shows(file, OBJECTIVE_C),
  };
  return (Object.keys(STACK_PATHS) as Stack[]).filter((stack) => {
    const isCovered = ruleMatcher({ paths: STACK_PATHS[stack] });
    return files.some((file) => isCovered(file.path) && (confirms[stack]?.(file) ?? true));
  });
}
