"""A Jev client, moved over: start `yeanay serve`, and set TYPESAFE_BASE_URL and TYPESAFE_API_KEY. No line changes.

TYPESAFE_BASE_URL=http://127.0.0.1:8000 TYPESAFE_API_KEY=local python move_jev_client.py
"""

from typesafe_sdk import Choice, Noul, TypeSafeClient

questions = {
    "team": Choice(instructions="Which team?", criteria={"billing": "payments", "technical": "bugs"}),
    "refund": Noul(instructions="Does the customer ask for a refund?"),
}
with TypeSafeClient() as client:
    reply = client.system_one("I was charged twice, please refund me.", questions)
print(reply.choices["team"].choice, reply.nouls["refund"].noul)
