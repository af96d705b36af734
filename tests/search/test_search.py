import math
import random

import pytest

from staffdesk.search import Index, terms


def index_of(*texts):
    index = Index()
    for text in texts:
        index.add(terms(text))
    return index


def test_english_words_match_across_inflection_case_and_width():
    assert terms("Ｗｏｒｋｉｎｇ HOLIDAYS") == terms("worked the holiday")


def test_chinese_is_found_without_spaces_and_beside_latin_text():
    assert sorted(terms("查考勤VPN3次")) == sorted(["查考", "考勤", "vpn", "3", "次"])


def test_single_characters_are_terms_on_request():
    assert "猫" not in terms("我的小猫")
    assert "猫" in terms("我的小猫", characters=True)


def test_nothing_to_search_or_to_search_for_scores_nothing():
    assert Index().scores(["leave"]).tolist() == []
    assert index_of("", "leave").scores([]).tolist() == [0, 0]


def test_a_weight_scales_a_terms_score():
    index = index_of("leave", "pay")
    leave, pay = index.scores({"leav": 3, "pay": 1})
    assert leave == pytest.approx(3 * pay)


def test_scores_are_textbook_bm25_however_adding_and_searching_alternate():
    dice, index, documents = random.Random(1), Index(), []
    vocabulary = [f"w{n}" for n in range(40)]
    for _ in range(40):
        for _ in range(dice.randrange(1, 30)):
            documents.append(dice.choices(vocabulary, k=dice.randrange(40)))
            assert index.add(documents[-1]) == len(documents) - 1
        query, expected = dice.sample(vocabulary, 3), [0.0] * len(documents)
        mean = sum(map(len, documents)) / len(documents)
        for term in query:
            holding = sum(term in document for document in documents)
            rarity = math.log(1 + (len(documents) - holding + 0.5) / (holding + 0.5))
            for number, document in enumerate(documents):
                count, damping = document.count(term), 1.2 * (0.25 + 0.75 * len(document) / mean)
                expected[number] += rarity * count * 2.2 / (count + damping)
        assert index.scores(query).tolist() == pytest.approx(expected)


def test_novelty_counts_the_terms_that_recent_documents_lack():
    dice, index, documents = random.Random(2), Index(), []
    for _ in range(30):
        start = len(documents)
        for _ in range(dice.randrange(1, 30)):
            documents.append([f"w{dice.randrange(300)}" for _ in range(dice.randrange(30))])
            index.add(documents[-1])
        for horizon, counts in zip((0, 9), index.novelty((0, 9)), strict=True):
            assert counts.tolist() == [
                len(set(documents[n]).difference(*documents[max(n - horizon, 0) : n]))
                for n in range(start, len(documents))
            ]
