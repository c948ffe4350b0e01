"""No template can hold the runner for long or fill its memory, and ordinary ones do not notice."""

import json
import subprocess
import sys

import jinja2
import pytest

from protorun.language.templates.filters import CORE_FILTERS
from protorun.language.templates.render import TemplateError, Templates

BIG = "{% set big = 'x' * 5000000 %}"
NESTED = (
    "{% set ns = namespace(a=(1,), b=(1,)) %}{% for _ in range(50) %}"
    "{% set ns.a = (ns.a, ns.a) %}{% set ns.b = (ns.b, ns.b) %}{% endfor %}"
)
MANY = "{% for _ in range(99999) %}"


def doubling(start, step):
    return f"{{% set ns = namespace(v={start}) %}}{MANY}{{% set ns.v = {step} %}}{{% endfor %}}"


TOO_LARGE = [
    "{{ 'x' * 10**10 }}",
    "{{ [0] * 10**9 }}",
    "{{ 9 ** (9 ** 9) }}",
    doubling("'x'", "ns.v ~ ns.v"),
    doubling("'x'", "ns.v + ns.v"),
    doubling("[1]", "ns.v + ns.v"),
    doubling("3", "ns.v * ns.v"),
    doubling("'xx'", "ns.v | replace('x', ns.v)"),
    doubling("'xx'", "ns.v.replace('x', ns.v)"),
    doubling("'xx'", "ns.v.join(ns.v)"),
    doubling("'x'", "[ns.v, ns.v] | join"),
    doubling("'x'", "'{0}{0}'.format(ns.v)"),
    doubling("'\"'", "ns.v | tojson"),
    "{% set a = 'x' * 9999 %}" + "{% set a %}{{ a }}{{ a }}{% endset %}" * 40,
    *(f"{{{{ 'x'.{name}(10**10) }}}}" for name in ("center", "ljust", "rjust", "zfill")),
    "{{ 'x' | center(9999999999) }}",
    "{{ 'x' | center(width=9999999999) }}",
    "{{ ['x'] | map('center', 10**10) | list }}",
    "{{ ('x\n' * 99999) | indent(99999) }}",
    "{{ ('x ' * 99999) | wordwrap(1, wrapstring='y' * 99999) }}",
    "{{ ('x' * 5000000) | wordwrap(9) }}",
    "{{ '%9999999999s' % 'x' }}",
    "{{ '%(a(b))9999999999s' % {'a(b)': 1} }}",
    "{{ '%*s' % (10**10, 'x') }}",
    "{{ '%.9999999999f' | format(1.0) }}",
    "{{ '%9999999999s' is even }}",
    "{{ '{:9999999999}'.format('x') }}",
    "{{ '{:{}}'.format('x', 10**10) }}",
    "{{ '{a:9999999999}'.format_map({'a': 1}) }}",
    "{{ ('{:9999999999}' | attr('format'))('x') }}",
    "{{ [1] | batch(10**10, 0) | list }}",
    "{{ [1] | slice(10**10) | list }}",
    "{{ 1 | round(10**10, 'ceil') }}",
    "{{ [[1]] | tojson(indent=10**10) }}",
    "{{ ([[0] * 4] * 99999) | sum(start=[]) }}",
    "{{ ('中' * 9999999) | list }}",
    "{{ ('中' * 9999999) | select | list }}",
    "{{ ('中' * 9999999) | map('upper') | join }}",
    "{{ cycler(*('中' * 9999999)) }}",
    "{% for _ in '中' * 9999999 %}{{ loop.length }}{% endfor %}",
    "{{ ('中,' * 4999999).split(',') }}",
    BIG + "{{ big.strip('y' * 999999 ~ 'x') }}",
    BIG + "{{ range(99999) | join(big) }}",
    BIG + "{{ ([{}] * 9999) | map(attribute='a', default=big) | join }}",
    BIG + MANY + "{{ big }}{% endfor %}",
    BIG + "{% set all %}" + MANY + "{{ big }}{% endfor %}{% endset %}",
    BIG + "{% macro m() %}" + MANY + "y" * 99999 + "{% endfor %}{% endmacro %}{{ m() | length }}",
    BIG + doubling("[]", "[ns.v, big[1:]]"),
    BIG + doubling("[]", "[ns.v, big.upper()]"),
    *(BIG + f"{{{{ ([big] * 9999){use} }}}}" for use in ("", "|quote", "|bullets", "|string")),
    *(
        NESTED + f"{{{{ {use} }}}}"
        for use in (
            *("ns.a", "ns.a ~ ''", "ns.a == ns.b", "ns.a is eq ns.b", "{ns.a: 1}", "{}[ns.a]"),
            *("{}.get(ns.a)", "[ns.a, ns.b] | sort", "'%s' % [ns.a]", "{'a': ns.a}.values()"),
        )
    ),
]
TOO_LONG = [
    MANY * 3 + "{% endfor %}" * 3,
    "{% set all = range(99999) | list %}"
    + MANY
    + "{% for _ in all if false %}{% endfor %}" * 9
    + "{% endfor %}",
    "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(50) }}",
    "{% for n in [50] recursive %}{% if n %}{{ loop([n - 1] * 2) }}{% endif %}{% endfor %}",
    "{% include '0' %}",
    "{% set all = range(99999) | list %}{{ all | select('in', all) | list | length }}",
]
INCLUDES = {str(n): f"{{% include '{n + 1}' %}}" * 2 for n in range(40)} | {"40": ""}

UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from protorun import limits
from protorun.language.templates.filters import CORE_FILTERS
from protorun.language.templates.render import TemplateError
from protorun.language.templates.render import Templates
limits.MAX_TEMPLATE_SECONDS, sources, includes = json.load(sys.stdin)
for source in sources:
    try:
        Templates(includes, CORE_FILTERS).render(source, {}, "it")
        print("no refusal")
    except TemplateError as error:
        print(error.message)
"""


def refusals(seconds, sources):
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP],
        input=json.dumps([seconds, sources, INCLUDES]),
        capture_output=True,
        text=True,
        timeout=200,
        check=True,
    )
    return dict(
        zip(
            (source[-160:] + str(n) for n, source in enumerate(sources)),
            done.stdout.splitlines(),
            strict=True,
        )
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_large_values_are_refused_before_memory_runs_out():
    said = refusals(5, TOO_LARGE)
    assert not {
        source: text
        for source, text in said.items()
        if not ("it builds" in text or "width must" in text)
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_endless_work_is_stopped():
    assert set(refusals(0.02, TOO_LONG).values()) == {
        "Cannot work out it: it runs for over 0.02 s."
    }


def render(source, **scope):
    return Templates({"self": "{% include 'self' %}"}, CORE_FILTERS).render(source, scope, "it")


def test_the_value_of_an_expression_is_bounded_too():
    with pytest.raises(TemplateError, match="it builds"):
        Templates({}, {}).evaluate("[[[0] * 9999] * 9999] * 9999", {}, "it")


def test_a_template_that_includes_itself_is_told_so():
    with pytest.raises(TemplateError, match="includes or calls itself"):
        render("{% include 'self' %}")


@pytest.mark.parametrize(
    "expression",
    [
        "'\t'.expandtabs(10**10)",
        "(1).to_bytes(10**10, 'big')",
        "'x'.encode()",
        "dict.fromkeys('a')",
        "items.append(1)",
    ],
)
def test_methods_without_a_bound_are_out_of_reach(expression):
    with pytest.raises(TemplateError, match="unsafe"):
        render(f"{{{{ {expression} }}}}", items=[])


@pytest.mark.parametrize(
    "source",
    [
        "{{ 'a' | center(5) }}|{{ 'a\nb' | indent(2, first=true) }}|{{ 'a b c' | wordwrap(3) }}|",
        "{{ '%s: %05.1f, 100%%' | format('a', 2.5) }} {{ '%(a)s' % {'a': 1} }} {{ 7 % 4 }} {{ 2 ** 70 }}",
        "{{ 'For 900000000: {} {x:*>5}'.format(1, x='y') }} {{ 'a'.ljust(3, '.') }} {{ '{:*}' }}",
        "{{ rows | map(attribute='n') | join(', ') }} {{ rows | join('-', attribute='n') }} {{ '+'.join(rows | map(attribute='t')) }}",
        "{{ rows | sum(attribute='n') }} {{ [[1], [2]] | sum(start=[]) }} {{ 2.567 | round(2) }} {{ rows | tojson(indent=1) | length }}",
        "{{ rows | batch(1) | list }} {{ rows | slice(2) | list }} {{ rows | groupby('t') }} {{ rows[::-1] }}",
        "{{ 1 < 2 <= 2 }} {{ 'a' not in 'bc' }} {{ 4 is even }} {{ 9 is divisibleby 3 }} {{ 1 ~ [2] ~ 'x' }} {{ {'a': 1}.items() | list }}",
        "{% for r in rows if r.n > 1 %}{{ loop.index }}/{{ loop.length }}{{ loop.cycle('a', 'b') }}{% else %}none{% endfor %}",
        "{% for k, v in rows[0].items() %}{{ k }}={{ v }}{% endfor %}{% for c in 'ab' %}{{ c }}{% endfor %}",
        "{% for x in [[1, [2]]] recursive %}{{ loop(x) if x is iterable else x }}{% endfor %}",
        "{% set ns = namespace(t='') %}{% for r in rows %}{% set ns.t = ns.t ~ r.t %}{% endfor %}{{ ns.t }}",
        "{% macro m(a, b) %}{{ a }}{{ caller() }}{{ b }}{% endmacro %}{% call m(*[1, 2]) %}-{% endcall %}",
        "{% filter upper %}a{% endfilter %}{% set comma = joiner() %}{{ comma() }}{{ comma() }}{{ dict(a=1) }}",
        "{{ ' a,b '.strip().rsplit(',', 1) }} {{ 'a b'.split() }} {{ 'a\nb'.splitlines() }} {{ 'aa' | replace('a', 'b', 1) }} {{ 5 | trim }}",
    ],
)
def test_ordinary_templates_give_what_plain_jinja_gives(source):
    rows = [{"n": 1, "t": "x"}, {"n": 2, "t": "y"}]
    assert render(source, rows=rows) == jinja2.Template(source).render(rows=rows).strip()


def test_the_largest_brief_can_be_quoted_and_counted():
    brief = "A line of nine words, as briefs have them.\n" * 116_000
    text = render("{{ brief | words }} {{ brief | trim | quote }}", brief=brief)
    assert text.startswith("1044000 <quoted>\n" + brief)
