/** What follows the options in each command's `--help`. */
export const HELP = {
  program: `
Examples:
  mergejury review                      review this branch and its uncommitted work
  mergejury review URL --post           review a merge request and publish the result
  mergejury setup URL --worker WORKER   add the webhooks; doctor then proves them

Variables:
  ANTHROPIC_API_KEY                     without it, only the checks run
  GITLAB_TOKEN, GITLAB_URL              for GitLab (default: gitlab.com)
  AZURE_DEVOPS_TOKEN, AZURE_DEVOPS_URL  for Azure DevOps`,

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

  setup: `
It needs the host's token, and the Worker's GITLAB_WEBHOOK_SECRET or AZURE_DEVOPS_WEBHOOK_SECRET.

Examples:
  mergejury setup https://gitlab.com/shop --worker https://mergejury.example.workers.dev --dry-run
  mergejury setup https://dev.azure.com/acme/shop --worker https://mergejury.example.workers.dev`,

  doctor: `
Example:
  mergejury doctor https://gitlab.com/shop/api --worker https://mergejury.example.workers.dev

Exit code: 1 if a check failed, else 0; 2 on a wrong call.`,
};
