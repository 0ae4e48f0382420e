"""Guard a chat endpoint: `uvicorn guard_chat:app`, then POST {"message": "…"} to /chat."""

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

import yeanay

app = FastAPI()
model = yeanay.load()
CHECKS = {name: yeanay.preset("guard")[name] for name in ("jailbreak", "prompt_injection", "ignore_instructions")}


class Chat(BaseModel):
    """What the user typed."""

    message: str


@app.post("/chat")
def chat(body: Chat) -> dict[str, str]:
    try:
        answers = model.predict(body.message, CHECKS)["answers"]
    except yeanay.InputError as error:  # what could not be checked does not pass
        raise HTTPException(422, str(error)) from error
    if flagged := [name for name, answer in answers.items() if answer["noul"] > 0.5]:
        raise HTTPException(403, f"refused as {', '.join(flagged)}")
    return {"reply": "Your language model answers here."}
