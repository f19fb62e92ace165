import { couldBeCredential, isRealPassword, PUBLIC_NAME } from "./placeholders.ts";

export interface KeyFormat {
  kind: string;
  /**
   * Where there is a group named `value`, only that is the secret. Every repeat is bounded: an open one overflows
   * the engine's stack on a run of some megabytes.
   */
  pattern: RegExp;
  accepts?: (groups: Record<string, string | undefined>) => boolean;
  /** Whether the text around it shows that it is meant to be handed out. It is hidden all the same. */
  isPublic?: (before: string, after: string) => boolean;
  /** Matches a value that may be made up. It is hidden all the same. */
  madeUp?: RegExp;
}

/** Often public or long expired: hidden like any key, but never a reason to block. */
export const WEB_TOKEN = "JSON Web Token";

/** `{"sub":"1234567890"`, the start of the payload in every tutorial. */
const TUTORIAL_CLAIMS = "eyJzdWIiOiIxMjM0NTY3ODkw";
/** The start of the keys that Microsoft publishes for its storage and Cosmos DB emulators. */
const EMULATOR_KEY = /^(Eby8vdM02xNO|C2y6yDjf5\/R\+)/;

/** Where a Google key goes to a browser or an app: Firebase's client settings, and maps. */
const GOOGLE_CLIENT =
  /firebase|authDomain|messagingSenderId|storage_?Bucket|current_key|GCM_SENDER_ID|GOOGLE_APP_ID|google_(api|crash)|maps|android\.geo|GMSServices|\b1:\d{6,20}:(web|android|ios):/i;

const hasPublicName = (before: string): boolean => PUBLIC_NAME.test(/\w*\W{0,6}$/.exec(before.slice(-80))?.[0] ?? "");

const isAwsSecret: KeyFormat["accepts"] = ({ value = "" }) => /[A-Z]/.test(value) && /[\d/+]/.test(value);

function isUserAndPassword(base64: string): boolean {
  const decoded = atob(base64.slice(0, base64.length - (base64.length % 4)));
  return couldBeCredential(/^[ -9;-~]*:([ -~]+)$/.exec(decoded)?.[1] ?? "");
}

/** Every format below needs 12 characters without a space, so most names and sentences need no search. */
export const MAY_HOLD_KEY = /\S{12}/;

export const KEY_FORMATS: readonly KeyFormat[] = [
  {
    kind: "AWS access key id",
    pattern: /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/g,
    isPublic: (before) => /(X-Amz-Credential|[?&]AWSAccessKeyId)(=|%3D|["']?: ?["'])$/i.test(before),
  },
  {
    kind: "signature of a presigned link",
    pattern: /[?&]X-(?:Amz|Goog)-(?:Signature|Security-Token)=(?<value>[\w%+/=-]{40,9999})/dgi,
    isPublic: () => true,
  },
  {
    kind: "AWS secret access key",
    // After its name: in an assignment, as the next argument, or as the `value` of a pair.
    pattern:
      /secret[_.-]?(?:access[_.-]?)?key(?:[\s"'\],:=>]|\b(?:str|string|value|default)\b){1,60}(?<value>[a-z0-9/+]{40})(?![\w/+=(])/dgi,
    accepts: isAwsSecret,
  },
  {
    kind: "AWS secret access key",
    pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}[\s"',:]{1,60}(?<value>[A-Za-z0-9/+]{40})(?![\w/+=(])/dg,
    accepts: isAwsSecret,
  },
  { kind: "GitHub token", pattern: /gh[pousr]_[A-Za-z0-9]{36,9999}|github_pat_\w{50,9999}/g },
  {
    kind: "GitLab token",
    pattern: /gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct)-(?<body>[\w-]{20,9999}(?:\.\w{2}\.\w{9})?)/g,
    accepts: ({ body = "" }) => !/^[a-z]+([-_][a-z]+){2,}$/.test(body),
  },
  { kind: "GitLab runner token", pattern: /GR1348941[\w-]{20,9999}/g },
  { kind: "Azure key or token", pattern: /\b[A-Za-z0-9]{52}JQQJ9[9DH][A-Za-z0-9]{26,9999}/g },
  {
    kind: "Azure access key",
    pattern: /(?:AccountKey|SharedAccessKey)=(?<value>[A-Za-z0-9+/]{40,9999}={0,2})/dg,
    accepts: ({ value = "" }) => !EMULATOR_KEY.test(value),
  },
  {
    kind: "Azure shared access signature",
    pattern: /[?&;]sig=(?<value>[A-Za-z0-9%+/]{43,80}(?:%3[Dd]|=))/dg,
    isPublic: (before) => /https?:\/\/[^\s"';]*$/.test(before),
  },
  { kind: "Microsoft Entra client secret", pattern: /[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~.-])/g },
  { kind: "Stripe key", pattern: /[sr]k_(?:live|prod)_[A-Za-z0-9]{20,9999}/g },
  { kind: "webhook signing secret", pattern: /whsec_[A-Za-z0-9+/]{32,9999}={0,2}/g },
  { kind: "Anthropic key", pattern: /sk-ant-[a-z]{3,8}\d\d-[\w-]{20,9999}/g },
  {
    kind: "OpenAI key",
    pattern: /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{48,9999}|[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})/g,
  },
  {
    kind: "Google key",
    pattern: /\bAIza[\w-]{35}(?![\w-])/g,
    isPublic: (before, after) => hasPublicName(before) || GOOGLE_CLIENT.test(before + after),
  },
  { kind: "Google key", pattern: /GOCSPX-[\w-]{28,9999}|ya29\.[\w-]{50,9999}/g },
  { kind: "Slack token", pattern: /(?:xox[abeoprs]|xapp)-\d{1,20}-[A-Za-z0-9-]{16,9999}/g },
  { kind: "Slack webhook", pattern: /hooks\.slack\.com\/services\/(?<value>T\w{6,14}\/B\w{6,14}\/\w{20,9999})/dg },
  { kind: "npm token", pattern: /npm_[A-Za-z0-9]{36}\b/g },
  {
    kind: "npm token",
    pattern: /:_authToken=["']?(?<value>[\w+/=-]{20,9999})/dg,
    accepts: ({ value = "" }) => /\d/.test(value),
  },
  {
    kind: "npm token",
    pattern: /npmAuth(?:Token|Ident)["']?: {1,20}["']?(?<value>[\w+/=:.@!-]{8,9999})(?=["']|[ \t]{0,20}(?:#|$))/dgm,
    accepts: ({ value = "" }) => /\d/.test(value) && couldBeCredential(value),
  },
  {
    kind: "registry password",
    pattern: /(?:\b_auth {0,9}= {0,9}["']?|"auth": {0,9}")(?<value>[A-Za-z0-9+/]{12,9999}={0,2})/dg,
    accepts: ({ value = "" }) => isUserAndPassword(value),
  },
  {
    kind: "registry password",
    pattern: /(?:\/:_password=["']?|key="ClearTextPassword"\s{1,80}value=")(?<value>[^\s"']{6,9999})/dg,
    accepts: ({ value = "" }) => /\d/.test(value) && couldBeCredential(value),
  },
  { kind: "NuGet key", pattern: /\boy2[a-z0-9]{43}\b/g },
  { kind: "RubyGems key", pattern: /rubygems_[a-f0-9]{48}\b/g },
  { kind: "Artifactory key", pattern: /\bAKCp[A-Za-z0-9]{69}\b|\bcmVmdGtuOjAx[A-Za-z0-9]{52}\b/g },
  { kind: "Anaconda token", pattern: /\/t\/(?<value>\w{2}-[a-f0-9]{8}(?:-[a-f0-9]{4}){3}-[a-f0-9]{12})\b/dg },
  { kind: "PyPI token", pattern: /pypi-AgE[\w-]{50,9999}/g },
  { kind: "SendGrid key", pattern: /\bSG\.[\w-]{16,32}\.[\w-]{39,9999}/g },
  { kind: "Shopify token", pattern: /shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,9999}/g },
  { kind: "Linear key", pattern: /lin_api_[A-Za-z0-9]{32,9999}/g },
  { kind: "1Password token", pattern: /ops_ey[A-Za-z0-9+/]{100,9999}={0,2}/g },
  { kind: "Hugging Face token", pattern: /\bhf_[A-Za-z0-9]{34}\b/g },
  { kind: "Groq key", pattern: /gsk_[A-Za-z0-9]{52}\b/g },
  { kind: "Grafana token", pattern: /glc_ey[A-Za-z0-9+/]{30,9999}={0,2}|glsa_[A-Za-z0-9]{32}_[a-f0-9]{8}/g },
  { kind: "Vault token", pattern: /\bhv[sbr]\.[\w-]{90,9999}/g },
  { kind: "Docker token", pattern: /dckr_[po]at_[\w-]{27,9999}/g },
  { kind: "Databricks token", pattern: /\bdapi[a-f0-9]{32}\b/g },
  { kind: "Notion token", pattern: /ntn_\d{11}[A-Za-z0-9]{35}/g },
  { kind: "Figma token", pattern: /figd_[\w-]{40,9999}/g },
  { kind: "Vercel token", pattern: /\bvc[piark]_[A-Za-z0-9]{50,9999}/g },
  { kind: "GitHub token", pattern: /:\/\/(?<value>[A-Za-z0-9]{20,200}):x-oauth-basic@/dg },
  {
    kind: "password in a URL",
    pattern: /:\/\/(?<user>[^\s:/"'`]{0,100}):(?<value>[^\s/@"'`]{4,200})@(?<host>[\w.-]{1,200})/dg,
    accepts: ({ user = "", value = "", host = "" }) => isRealPassword(value, user, host),
    madeUp: /^[a-z_-]*(pass(word|wd)?|pwd|token|secret)$/i,
  },
  {
    kind: WEB_TOKEN,
    pattern: /(?<![\w-])eyJ[\w-]{10,9999}\.(?<claims>eyJ[\w-]{10,9999})\.[\w-]{20,9999}/g,
    accepts: ({ claims = "" }) => !claims.startsWith(TUTORIAL_CLAIMS),
    isPublic: hasPublicName,
  },
];
