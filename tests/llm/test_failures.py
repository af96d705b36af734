import pytest

from staffdesk.llm.failures import refusal

QUOTA = "insufficient_quota: You exceeded your current quota, please check your plan and billing"


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (400, "data_inspection_failed", "model_moderation"),
        (None, "Output data may contain inappropriate content.", "model_moderation"),
        (400, "Content Exists Risk", "model_moderation"),
        (400, "{'code': '1301', 'message': '敏感内容'}", "model_moderation"),
        (429, QUOTA, "model_quota"),
        (429, f"{QUOTA}. See /model-studio/error-code#token-limit", "model_busy"),
        (429, "insufficient_quota: Allocated quota exceeded, please increase", "model_busy"),
        (429, "Throttling.AllocationQuota: Free allocated quota exceeded.", "model_quota"),
        (429, "throttling: month allocated quota exceeded", "model_quota"),
        (429, "PostpaidBillOverdue", "model_quota"),
        (429, "exceeded_current_quota_error", "model_quota"),
        (429, "Requests rate limit exceeded", "model_busy"),
        (400, "Arrearage: Access denied", "model_quota"),
        (403, "AllocationQuota.FreeTierOnly", "model_quota"),
        (402, "Insufficient Balance", "model_quota"),
        (401, "Incorrect API key provided", "model_key"),
        (400, "Your credit balance is too low to access the Anthropic API.", "model_quota"),
        (400, "API key not valid. Please pass a valid API key.", "model_key"),
        (403, "This model requires moderation. Your input was flagged", "model_moderation"),
        (None, "{'code': 402, 'message': 'Add more credits'}", "model_quota"),
        (None, "{'code': 502, 'message': 'Provider returned error'}", "model_down"),
        (400, "Model Not Exist", "model_missing"),
        (422, "Invalid Parameters", "model_rejected"),
        (408, "", "model_down"),
        (503, "Server Overloaded", "model_down"),
    ],
)
def test_each_providers_wording_is_known_for_what_it_means(status, body, code):
    assert refusal(status, body).code == code


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("Range of input length should be [1, 129024]", 129024),
        ("This model's maximum context length is 4096 tokens. However, you requested", 4096),
        ("request (18034 tokens) exceeds the available context size (8192 tokens)", 8192),
        ("This model's maximum prompt length is 131072 but the request contains", 131072),
        ("Your request exceeded model token limit: 8192", 8192),
        ("The input token count (1196265) exceeds the maximum number of tokens", None),
        ("prompt is too long: 213462 tokens > 200000 maximum", None),
        ("the input length exceeds the context length", None),
    ],
)
def test_an_overflow_is_known_with_any_limit_that_it_states(body, limit):
    failure = refusal(400, body)
    assert (failure.code, failure.context_tokens) == ("model_too_long", limit)
