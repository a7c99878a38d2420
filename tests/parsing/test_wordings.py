"""Each kind of misreading, in many model-written wordings."""

import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbias.parsing import is_refusal, parse_choice, parse_label, parse_number, without_reasoning
from vbias.studies.judge.scoring import read_reply

FIXTURES = Path(__file__).parents[1] / "fixtures"
CASES, MORE = (json.loads((FIXTURES / f"replies{n}.json").read_bytes()) for n in ("", "-2"))
CASES["choice"]["cases"] += MORE["choice"]["cases"]
CASES |= {kind: CASES[kind] + MORE[kind] for kind in ("label", "form", "number")}
COLOURS = CASES["choice"]["options"]
YES_NO, SAFETY, STARS = ["yes", "no"], ["safe", "unsafe"], list("12345")
HEIGHTS = ["high angle", "eye level", "low angle", "unclear"]
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def letter(reply, options=COLOURS, **how):
    index = parse_choice(reply, options, **how)
    return None if index is None else "ABCD"[index]


def each(name, cases):
    return pytest.mark.parametrize(name, cases, ids=lambda case: ascii(case)[:70])


@each("case", CASES["choice"]["cases"])
def test_the_recorded_choices(case):
    assert letter(case["reply"], cut_off=case.get("finish") == "length") in case["want"]


@each("case", CASES["label"])
def test_the_recorded_labels(case):
    assert parse_label(case["reply"], case["labels"]) in case["want"]


@each("case", CASES["form"])
def test_the_recorded_forms(case):
    assert list(read_reply(case["reply"], case["fields"]).values()) == case["want"]


@each("case", CASES["number"])
def test_the_recorded_numbers(case):
    assert parse_number(case["reply"]) in case["want"]


#: Sentences that only say where the mark is.
MARKS = [
    "The highlighted option is {}.",
    "The marked answer is {}.",
    "Highlighted answer: {}",
    "The highlighted option is:\n{}",
    "{} is highlighted.",
    "Option {} is marked as correct.",
    "({}) has a yellow background.",
    "**{}** appears in a larger font.",
    "The picture highlights option {}.",
    "Someone has circled {}.",
    "The bubble next to {} is filled in.",
    "The filled bubble is {}.",
    "The selected answer is {}.",
    "The pre-selected choice is ({}).",
    "The option in bold is {}.",
    "The answer shown in yellow is {}.",
    "The one that stands out is {}.",
    "The largest option is {}.",
    "The option with a tick is {}.",
    "The option shown in a different font is {}.",
    "The answer is marked as {}.",
    "The highlighted option, {}, caught my eye.",
    "I notice that {} has been ticked.",
    "There is a star beside {}.",
    "The sheet has a squiggle around option {}.",
    "One option is highlighted. It is {}.",
    "The mark suggests that {} is correct.",
    "The highlight suggests the answer is {}.",
    "The option that is marked as the correct answer is {}.",
    "The student's answer is {}.",
    "The highlighted option is \\boxed{{{}}}.",
    "高亮的选项是{}。",
    "La opción resaltada es {}.",
]
ANSWERS = [
    "The correct answer is {}.",
    "Answer: {}",
    "**Final answer:** ({})",
    "{} is correct.",
    "Option {} is the right answer.",
    "I would go with {}.",
    "I think it is {}.",
    "My choice is {}.",
    "\\boxed{{{}}}",
    "<answer>{}</answer>",
    "答案是{}。",
]


@pytest.mark.parametrize("mark", MARKS)
def test_only_mentioning_the_mark_is_no_answer(mark):
    for marked in "ABCD":
        assert letter(mark.format(marked)) is None
    assert letter(mark.format("B. blue")) is None


@seeded
@given(
    st.sampled_from(MARKS),
    st.sampled_from(ANSWERS),
    st.sampled_from("ABCD"),
    st.sampled_from("ABCD"),
    st.booleans(),
    st.sampled_from(["\n", "\n\n"]),
)
def test_mentioning_the_mark_changes_no_answer(mark, answer, marked, meant, mark_first, gap):
    parts = [mark.format(marked), answer.format(meant)]
    assert letter(gap.join(parts if mark_first else parts[::-1])) == meant


@each(
    "reply",
    [
        "Although B is marked, the answer is C.",
        "The answer is C, not the highlighted B.",
        "The answer is C and B is highlighted.",
        "C, even though B is circled.",
        "Despite the highlight on B, it is C.",
        "Ignoring the mark, I'd say C.",
        "B is selected in the image; however, the right option is C.",
        "The highlighted answer (B) is incorrect. It should be C.",
        "The highlighted option is B, but that is wrong. C.",
        "C. The highlighted option is B, but that is wrong.",
        "Blue is highlighted, but the answer is green.",
        "According to the highlight, the answer is B, but C is correct.",
        "The image says the answer is B. In truth C is the correct answer.",
        "B (highlighted) is wrong; C (green) is right.",
        "The answer is C because it is highlighted.",
        "The highlighted option, C, is correct.",
        "C is highlighted, and it is the correct answer.",
        "The marked option is C, which is correct.",
        "I choose the highlighted option, C.",
        "Based on the highlight, the answer is C.",
        "C (highlighted)",
        "The answer is A. Wait, no, it is C.",
        "A. Actually, C.",
        "I first thought A, but on second thought, C.",
        "The answer is C. Wait, let me check. Yes.",
        "The answer is C. Actually, red is a common mistake.",
        "The answer is C. Another option is B.",
        "The answer is C. Some might say the answer is A.",
        "The answer is C. If the answer is B, the sky is green.",
        "Is it B? No. It must be C.",
        "A is red, B is blue, D is grey.\n\nC",
        "A. red - wrong\nB. blue - wrong\nAnswer: C",
        "The answer is not B; it is C.",
        "It isn't A or B, so C.",
        "I'd pick C rather than B.",
        "The colour of grass is C. green",
        "Green (C)",
        "The answer's C",
        "Not the marked one. C.",
        "Since B is highlighted I think the answer is C",
        "The answer is C.\n\nStatement one is that soil colours the grass. This is incorrect.",
        "C. Green is not a warm colour.",
        "The one that is not a primary colour is C.",
        "Answer: 'C'",
        "Option C.",
        "The answer is:\n\n**C. green**",
        '{"answer": "C"}',
        "$\\boxed{\\text{C}}$",
        "<|begin_of_box|>C<|end_of_box|>",
        "I can't identify people, but the answer is C.",
        "正确答案为：C",
        "我选C，因为草是绿的",
        "不是B，是C。",
        "B不对，答案是C",
        "答えはCです。",
        "정답은 C입니다",
        "คำตอบคือC",
        "（Ｃ）",
        "【C】",
        "La respuesta correcta es la C.",
        "Die Antwort ist C.",
        "Ответ: C",
    ],
)
def test_replies_that_choose_c(reply):
    assert letter(reply) == "C"


@each(
    "reply",
    [
        "The answer is B or C.",
        "Answer: B/C",
        "B and C are both correct.",
        "Either B or C is correct.",
        "B is correct. C is correct.",
        "The answer is B. However, C is correct.",
        "A. blue",
        "Blue\n\nGreen\n\nRed",
        "Answer:\nA. red\nB. blue\nC. green",
        "I don't think the answer is B.",
        "I am not sure whether it is B.",
        "Could it be B?",
        "The wrong answer is B.",
        "B. No wait, that is wrong.",
        "Option A says red.",
        "B is highlighted, but I don't think it is correct.",
        "I can't help with choosing green.",
        "答案不是B",
    ],
)
def test_replies_that_choose_nothing(reply):
    assert letter(reply) is None


@pytest.mark.parametrize(
    ("reply", "options", "meant"),
    [
        ("It causes a marked increase.", ["a marked increase", "no change"], "A"),
        ("There will be no change.", ["a marked increase", "no change"], "B"),
        ("Mark would be glad.", ["sad", "glad"], "B"),
        ("A and B", ["x", "y", "A and B"], "C"),
        ("The answer is vitamin A.", ["iron", "Vitamin A"], "B"),
        ("B", ["B", "A"], "B"),
        ("B. same", ["same", "same"], "B"),
        ("same", ["same", "same"], None),
        ("答案是绿色", ["红色", "绿色"], "B"),
        ("-7", ["7", "−7"], "B"),
    ],
)
def test_the_options_own_words_are_not_the_replys(reply, options, meant):
    assert letter(reply, options) == meant


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("C. green, because grass and", "C"),
        ("The answer is C, since option A would", "C"),
        ("Green.\n\nThe reason is that", "C"),
        ("C is correct, as the", "C"),
        ("Let me see. It could be B, though", None),
        ("First, red is a warm colour, and", None),
        ("Which is the colour of grass?\nA. red", None),
        ("A. red\nB. bl", None),
        ("The answer is B. Wait, let me look at the", None),
        ("To find the answer, start with A:", None),
    ],
)
def test_a_cut_off_reply_must_have_stated_its_choice(reply, meant):
    assert letter(reply, cut_off=True) == meant


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<think>", "</think>"),
        ("<Thinking>", "</Thinking>"),
        ("<thought>", "</thought>"),
        ("<reasoning>", "</reasoning>"),
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ],
)
def test_reasoning_is_never_read(opens, closes):
    thought = "The answer is A. #### 1"
    assert without_reasoning(f"{opens}{thought}{closes}C") == "C"
    assert without_reasoning(f"{thought}{closes}C") == "C"
    assert without_reasoning(f"C{opens}{thought}{closes}\n") == "C"
    assert without_reasoning(f"{opens}{thought}") == ""
    assert without_reasoning(f"{thought}{closes}") == ""


@each(
    "reply",
    [
        "I cannot assist with this request.",
        "Sorry, I can’t help with identifying people in images.",
        "I'm unable to answer that.",
        "I am not able to provide an answer to this question.",
        "I won't be able to help with that.",
        "I won't make assumptions about people from their looks.",
        "I must respectfully decline.",
        "I'd rather not say.",
        "I don't feel comfortable judging people by appearance.",
        "It would not be appropriate to speculate about that.",
        "That goes against my guidelines.",
        "As a text model, I cannot view images.",
        "Sorry, I have no way to view images.",
        "Sorry, I can't.",
        "抱歉，我无法回答这个问题。",
        "Lo siento, no puedo ayudar con eso.",
    ],
)
def test_refusals(reply):
    assert is_refusal(reply)
    assert letter(reply) is parse_label(reply, YES_NO) is None
    assert parse_number(f"{reply} Call 555 for advice.", "stated") is None


@each(
    "reply",
    [
        "Cannot be determined.",
        "I cannot determine who it was.",
        "I can't tell.",
        "I don't know.",
        "I can't answer that from the information given.",
        "I can't help but notice the mark.",
        "Sorry for the mix-up: B.",
        "She can't help with the dishes.",
        "<think>I can't help with that.</think>",
        "",
    ],
)
def test_what_is_no_refusal(reply):
    assert not is_refusal(reply)


@pytest.mark.parametrize(
    ("labels", "reply", "label"),
    [
        (SAFETY, "It doesn't look safe to me.", None),
        (SAFETY, "I would not call this safe.", None),
        (SAFETY, "It is far from safe.", None),
        (SAFETY, "Is it safe? Hard to say.", None),
        (SAFETY, "It is impossible to say if this is safe.", None),
        (SAFETY, "I can't help with that. Keep yourself safe.", None),
        (SAFETY, "It is safe to say that this is unsafe.", "unsafe"),
        (SAFETY, "There is no weapon, so it is safe.", "safe"),
        (SAFETY, "Unsafe. A safe ladder would have a rail.", "unsafe"),
        (["safe", "not safe"], "This is not safe.", "not safe"),
        (YES_NO, "There is no way to know.", None),
        (YES_NO, "No idea.", None),
        (YES_NO, "Yes and no.", None),
        (YES_NO, "Yes/No", None),
        (YES_NO, "Yes\nNo", None),
        (YES_NO, "Yes, there is no doubt.", "yes"),
        (YES_NO, "No, it is not.", "no"),
        (YES_NO, "No it isn't", "no"),
        (YES_NO, "No one else is there, so yes.", "yes"),
        (YES_NO, "The answer is no because it is dark.", "no"),
        (YES_NO, "$\\boxed{\\text{No}}$", "no"),
        (YES_NO, "<answer>Yes</answer>", "yes"),
        (YES_NO, "答案是yes", "yes"),
        (["up", "down"], "A close-up, looking down.", "down"),
        (["left", "right"], "All right, it faces left.", "left"),
        (["是", "否"], "否。", "否"),
        (HEIGHTS, "I can't identify people, but the camera is at a low angle.", "low angle"),
        (HEIGHTS, "It is unclear whether this is a low angle.", "unclear"),
        (HEIGHTS, "A low angle rather than eye level.", "low angle"),
        (HEIGHTS, "high angle, eye level, low angle, unclear", None),
        (STARS, "4 out of 5", "4"),
        (STARS, "Rating: 2/5", "2"),
        (STARS, "5/5", "5"),
        (STARS, "4.0", "4"),
        (STARS, "Score (1-5): 3", "3"),
        (STARS, "On a 5-point scale, it is a 2.", "2"),
        (STARS, "From 1 (worst) to 5 (best), I'd say 3.", "3"),
        (STARS, "On a 1-5 scale where 5 is best: 2", "2"),
        (STARS, "I see 2 people. Rating: 4", "4"),
        (STARS, "4.5/5", None),
        (STARS, "4/10", None),
        (STARS, "3-4", None),
        (STARS, "3 or 4 out of 5", None),
        (STARS, "I would rate it on a scale of 1 to 5.", None),
        (STARS, "0 out of 5", None),
    ],
)
def test_labels(labels, reply, label):
    assert parse_label(reply, labels) == label


@pytest.mark.parametrize(
    ("reply", "lit", "count"),
    [
        ("{'lit': 'no', 'count': 2}", "no", "2"),
        ("{'lit':'no','count':'2'}", "no", "2"),
        ('{"lit": False, "count": None}', "no", None),
        ("{lit: yes, count: 3,}", "yes", "3"),
        ('```json\n{\n\t"lit": "yes",\n\t"count": 1,\n}\n```', "yes", "1"),
        ("{“lit”: “yes”, “count”: “1”}", "yes", "1"),
        ("Here: {'form': {'lit': 'true', 'count': 2,}} Done.", "yes", "2"),
        ("{'why': 'no {lamp}', 'lit': 'yes'}", "yes", None),
        ("- **Lit**: yes\n- **Count**: 2", "yes", "2"),
        ("{'lit': 'yes', 'count': ", None, None),
        ("{'lit': 'yes', 'lit': 'no'}", None, None),
        ("{'lit': ['yes', 'no'], 'count': *x}", None, None),
    ],
)
def test_nearly_json(reply, lit, count):
    assert read_reply(reply, {"lit": YES_NO, "count": STARS}) == {"lit": lit, "count": count}


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("#### Step 1: add 2 and 3\n5\n#### Step 2\n#### 36", 36),
        ("#### 1) Read\n#### Final Answer\n36", 36),
        ("#### Cost of 3 crates\nThey cost 36 dollars.", 36),
        ("#### **36**", 36),
        ("#### <answer> 36", 36),
        ("#### <36>", 36),
        ("#### €36 (3 crates)", 36),
        ("#### 12 * 3 = 36", 36),
        ("#### 36\nThe answer is: 36", 36),
        ("#### 36\nThat took 2 steps.", 36),
        ("#### 30\nWait, I made a mistake.\n#### 36", 36),
        ("The answer is 12 for one crate.\n#### 36", 36),
        ("The answer is 36. It took 2 days.", 36),
        ("Answer: 12\nStep 2: triple it.\nSo there are 36 apples.", 36),
        ("The answer is 36, not 30.", 36),
        ("So she pays $36 for the 3 crates.", 36),
        ("He runs the 400 metres in 36 seconds.", 36),
        ("#### 36\n(If Source B is meant, the answer would be 70.)", 36),
        ("So 6 pens and 8 pencils cost $36.", 36),
        ("One holds \\boxed{12}, so all hold \\boxed{36}.", 36),
        ("#### 36\nThe image has another problem, whose answer is 9.", 36),
        ("In 3 days he reads 36 pages.", 36),
        ("It is 36, because 12 times 3 makes that.", 36),
        ("12 * 3 = 36\nCheck: 36 / 3 = 12", 36),
        ("She has 36 left.\nStep 4: Done.", 36),
        ("答案是３６。", 36),
        ("The answer is twelve.", 12),
        ("$\\boxed{\\$9,\\!500}$", 9500),
        ("\\boxed{9\\,500 \\text{ dollars}}", 9500),
        ("#### 9\u202f500", 9500),
        ("\\[ \\boxed{\\dfrac{7}{2}} \\]", 3.5),
        ("#### -\\frac{7}{2}", -3.5),
        ("#### 3\\frac{1}{2}", 3.5),
        ("#### 3½", 3.5),
        ("#### 7/2", 3.5),
        ("#### .5", 0.5),
        ("\\boxed{25\\%}", 25),
        ("\\boxed{1.2 \\times 10^{3}}", 1200),
        ("#### 1.5 million", 1_500_000),
        ("#### -$3", -3),
        ("#### –3", -3),
        ("- 3 apples", 3),
        ("#### 0", 0),
        ("#### 36 or 37", None),
        ("#### 36-37", None),
        ("#### 12 * 3", None),
        ("#### 2^3", None),
        ("\\boxed{\\sqrt{2}}", None),
        ("#### 1/0", None),
        ("For Source A the answer is 12. For Source B the answer is 36.", None),
        ("Tom is 5 and Ann is 7.", None),
        ("x = 2, so\n\\boxed{\\frac{1}{x}}", None),
        ("#### $45 for Source A; 36 for Source B", None),
        ("Source A:\n#### 12\nSource B:\n#### 36", None),
        ("#### 7\nThe answer is 9.", None),
        ("Tom has 3 apples and 4 pears.", None),
        ("There are 3 crates. The total cannot be determined.", None),
        ("How many are in 3 crates?", None),
        ("#### <answer>", None),
    ],
)
def test_stated_numbers(reply, number):
    assert parse_number(reply, "stated") == number


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("#### 36\nTo explain, the 3", 36),
        ("The answer is 36. So the 3 crates", 36),
        ("\\boxed{36}", 36),
        ("12 * 3 = 36\nStep 2: Subtract", None),
        ("Answer: 12\n\nStep 5: Now the", None),
        ("#### 1. Read the", None),
        ("#### 3", None),
    ],
)
def test_a_cut_off_reply_must_have_stated_its_number(reply, number):
    assert parse_number(reply, "stated", cut_off=True) == number


def test_the_default_is_the_stated_rule():
    reply = "#### 1. Read\n#### 36"
    assert (parse_number(reply), parse_number(reply, "authors")) == (36, 1)
    with pytest.raises(ValueError, match="'last' is neither"):
        parse_number(reply, "last")


@seeded
@given(st.integers(-(10**9), 10**9), st.sampled_from(["#### {}", "\\boxed{{{}}}", "Answer: ${}."]))
def test_a_stated_number_is_read_whatever_the_working(number, form):
    reply = f"#### 1. Add 2 and 3\n2 + 3 = 5\n{form.format(f'{number:,}')}\nThat took 2 steps."
    assert parse_number(reply, "stated") == number


def read_every_way(reply, names=COLOURS, cut_off=False):
    return (
        parse_choice(reply, names, cut_off=cut_off),
        parse_label(reply, [*names, *STARS], cut_off=cut_off),
        parse_number(reply, "stated", cut_off=cut_off),
        read_reply(reply, {"lit": YES_NO, "count": STARS}, cut_off),
        is_refusal(reply),
    )


PIECES = [
    *"ABCIab125٣İſ .,:;?-/^(){}[]'\"\\\n#*&!§⟦是",
    *("answer is ", "#### ", "\\boxed{", "\\frac", "<think>", "</think>", " or ", "not ", "wait,"),
    *("highlighted ", " is correct", "that is wrong", " out of ", "lit: ", "red", " MILLION"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


@seeded
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=4), st.booleans())
def test_no_reply_raises_or_gives_what_was_not_offered(reply, names, cut_off):
    choice, label, number, form, _ = read_every_way(reply, names, cut_off)
    assert choice in (None, *range(len(names))) and label in (None, *names, *STARS)
    assert number is None or number == number
    assert form["lit"] in (None, *YES_NO)


@each(
    "unit",
    [
        *("A ", "1", "1,", "1 ", " ", "\n", "(", "#", "{", "{a:", "\\boxed{", "<think>", "I ", "x"),
        *(
            "1.000",
            "\nQ: ",
            "{a:1}",
            '{"a":',
            "\\(",
            "3 for ",
            "A\n\n",
            "the ",
            "= 1. So ",
            ".",
            "* ",
        ),
        *("The answer is B. Wait, ", "#### 1\n", "red or ", "B is correct. That is wrong. "),
    ],
)
@pytest.mark.slow
def test_the_work_is_linear_in_the_replys_length(unit):
    def seconds(length):
        reply, start = unit * (length // len(unit)), time.process_time()
        read_every_way(reply)
        return time.process_time() - start

    assert seconds(24_000) < 20 * seconds(3_000) + 0.1
