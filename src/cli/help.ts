/** What follows the options in each command's `--help`. */
export const HELP = {
  program: `
Examples:
  mergejury review                      review this branch and its uncommitted work
  mergejury review URL --post           review a merge request and publish the result
  mergejury serve --secrets-file FILE   run the bot on this machine
  mergejury setup URL --worker WORKER   add the webhooks; doctor then proves them

Variables:
  ANTHROPIC_API_KEY                     without it, only the checks run
  MODEL_PROVIDER                        bedrock, vertex or foundry, with that cloud's variables
  GITLAB_TOKEN, GITLAB_URL              for GitLab (default: gitlab.com)
  AZURE_DEVOPS_TOKEN, AZURE_DEVOPS_URL  for Azure DevOps
  HTTPS_PROXY, HTTP_PROXY, NO_PROXY     for a proxy
  NODE_EXTRA_CA_CERTS                   for a private certificate authority`,

  review: `
Examples:
  mergejury review
  mergejury review --staged --quick
  mergejury review --base main --head feature --json
  mergejury review deep threshold 90 src/billing
  mergejury review --committed --fix
  mergejury review https://gitlab.com/shop/api/-/merge_requests/7 --post
  mergejury review --post        (in GitLab CI or Azure Pipelines)

Exit code: 1 on BLOCK, else 3 if the review is not complete, else 0; 2 on a wrong call.`,

  rules: `
Examples:
  mergejury rules
  mergejury rules src/billing/invoice.ts --json
  mergejury rules . --local`,

  fixList: `
Examples:
  mergejury fix-list https://gitlab.com/shop/api/-/merge_requests/7
  mergejury fix-list https://dev.azure.com/acme/shop/_git/api/pullrequest/7 --json`,

  serve: `
It takes the same variables as the Worker, speaks plain HTTP, and logs JSON lines to standard output.

Examples:
  mergejury serve --secrets-file .dev.vars
  mergejury serve --host 0.0.0.0 --port 8080 --data /var/lib/mergejury

Exit code: 0 after SIGTERM or Ctrl-C; 2 if it cannot start, or cannot use its file.`,

  setup: `
It needs the host's token and, to add webhooks, the deployment's GITLAB_WEBHOOK_SECRET or AZURE_DEVOPS_WEBHOOK_SECRET.

Examples:
  mergejury setup https://gitlab.com/shop --worker https://mergejury.example.workers.dev --dry-run
  mergejury setup https://dev.azure.com/acme --worker https://mergejury.example.com
  mergejury setup https://gitlab.com/shop --worker https://mergejury.example.com --remove`,

  doctor: `
Example:
  mergejury doctor https://gitlab.com/shop/api --worker https://mergejury.example.workers.dev

Exit code: 1 if a check failed, else 0; 2 on a wrong call.`,
};
