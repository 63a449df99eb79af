{% import "values.html" as v %}
<feed>{{ v.some("updated", updated) }}
{% for row, time in entries %}{{ v.row("entry", row) }}{{ v.some("time", time) }}{% endfor %}</feed>
