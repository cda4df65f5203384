"""The state of the Zulip stand-in, and its endpoints as the bot sees them."""

import itertools
import json
import re
import secrets
import threading
import time
import unicodedata
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from tests.support.rendering import as_zulip

BOT, OWNER, SECOND_OWNER, STRANGER, OTHER_BOT, NOTIFICATION_BOT = 10, 11, 12, 13, 14, 5
USERS = {
    BOT: ("Panel Bot", "panel-bot@zulip.example.org"),
    OWNER: ("Olga Owner", "olga@example.org"),
    SECOND_OWNER: ("Omar Owner", "omar@example.org"),
    STRANGER: ("Sam Stranger", "sam@example.org"),
    OTHER_BOT: ("Echo", "echo-bot@zulip.example.org"),
    NOTIFICATION_BOT: ("Notification Bot", "notification-bot@zulip.com"),
}
NAME_LENGTH = 60
NOBODY = 1
"""The id of the empty group."""


class ApiError(Exception):
    def __init__(self, message, code="BAD_REQUEST", status=400, **extra):
        self.status = status
        self.reply = {"result": "error", "msg": message, "code": code, **extra}


@dataclass
class Stream:
    id: int
    name: str
    description: str
    private: bool
    subscribers: set[int]
    archived: bool = False
    may_subscribe: int | dict = NOBODY
    administrators: tuple[int, ...] = ()


@dataclass
class Message:
    id: int
    sender: int
    stream: Stream | None
    """None for a direct message."""
    topic: str
    content: str
    readers: frozenset[int]
    time: float
    edits: int = 0
    reactions: list[dict] = field(default_factory=list)

    @property
    def from_bot(self):
        return self.sender == BOT

    @property
    def links(self):
        """What a reader can click."""
        return as_zulip(self.content).xpath("//a/@href")


@dataclass
class Queue:
    event_types: list[str]
    rendered: bool
    events: list[dict] = field(default_factory=list)
    next_id: int = 0

    def add(self, event):
        self.events.append({**event, "id": self.next_id})
        self.next_id += 1


class Realm:
    """Callers hold `changed`, which also wakes whoever waits for a message or an event."""

    def __init__(self, heartbeat, message_length):
        self.changed = threading.Condition()
        self.heartbeat = heartbeat
        self.message_length = message_length
        self.may_create_streams = True
        self.may_edit = self.may_delete = True
        self.edit_seconds = self.delete_seconds = 600
        self.clock = time.time
        self.emails_visible = True
        self.reachable = True
        self.joined = "2026-01-01T00:00+00:00"
        self.streams: list[Stream] = []
        self.history: dict[int, Message] = {}
        self.queues: dict[str, Queue] = {}
        self.uploads: dict[str, bytes] = {}
        """By the path under `/user_uploads/`."""
        self._ids = itertools.count(100)

    def stream(self, name):
        return next((each for each in self.streams if each.name.lower() == name.lower()), None)

    def add_stream(self, name, description, private, subscribers):
        self.streams.append(Stream(next(self._ids), name, description, private, set(subscribers)))
        return self.streams[-1]

    def add_message(self, sender, stream, topic, content, people=()):
        content = self._checked(content)
        if len(topic) > NAME_LENGTH:
            topic = topic[: NAME_LENGTH - 3] + "..."
        readers = frozenset(stream.subscribers if stream else {sender, *people})
        message = Message(next(self._ids), sender, stream, topic, content, readers, self.clock())
        self.history[message.id] = message
        for queue in self._queues_for(message, "message"):
            queue.add({"type": "message", "flags": [], "message": _json(message, queue.rendered)})
        self.changed.notify_all()
        return message

    def change_message(self, message, content):
        event = {
            "type": "update_message",
            "user_id": message.sender,
            "rendering_only": False,
            "message_id": message.id,
            "message_ids": [message.id],
            "flags": [],
            "edit_timestamp": int(time.time()),
            "orig_content": message.content,
            "content": self._checked(content),
        }
        message.content, message.edits = event["content"], message.edits + 1
        for queue in self._queues_for(message, "update_message"):
            queue.add(event)
        self.changed.notify_all()

    def add_reaction(self, message, user, name, code):
        reaction = {"emoji_name": name, "emoji_code": code, "reaction_type": "unicode_emoji"}
        reaction["user_id"] = user
        if reaction in message.reactions:
            raise ApiError("Reaction already exists.", "REACTION_ALREADY_EXISTS")
        message.reactions.append(reaction)
        for queue in self._queues_for(message, "reaction"):
            queue.add({"type": "reaction", "op": "add", "message_id": message.id, **reaction})
        self.changed.notify_all()

    def remove_bot(self, stream):
        stream.subscribers.discard(BOT)
        left = [{"name": stream.name, "stream_id": stream.id}]
        for queue in self.queues.values():
            if "subscription" in queue.event_types:
                queue.add({"type": "subscription", "op": "remove", "subscriptions": left})
        self.changed.notify_all()

    def add_upload(self, name, content):
        path = f"2/{next(self._ids)}/{secrets.token_urlsafe(6)}/{name}"
        self.uploads[path] = content
        return f"/user_uploads/{quote(path)}"

    def answer(self, method, path, parameters):
        if found := re.fullmatch(r"(message|stream)s/(\d+)(/\w+)?", path):
            path = found[1] + (found[3] or "")
            parameters = {**parameters, f"{found[1]}_id": int(found[2])}
        elif path.startswith("user_uploads/"):
            path, parameters = "upload", {"path": unquote(path.partition("/")[2])}
        endpoint = getattr(self, f"_{method.lower()}_{path.replace('/', '_')}", None)
        if endpoint is None:
            raise ApiError("Endpoint not found", status=404)
        return {"result": "success", "msg": "", **endpoint(**parameters)}

    def _queues_for(self, message, kind):
        return [q for q in self.queues.values() if kind in q.event_types and BOT in message.readers]

    def _checked(self, content):
        content = content.rstrip().lstrip("\n")
        if not content or "\0" in content:
            raise ApiError("Message must not be empty or contain null bytes")
        if len(content) > self.message_length:
            return content[: self.message_length - 20] + "\n[message truncated]"
        return content

    def _get_server_settings(self):
        return {"zulip_version": "11.0", "zulip_feature_level": 420}

    def _get_users_me(self):
        return self._user(BOT)

    def _get_users(self):
        return {"members": [self._user(each) for each in USERS if each != NOTIFICATION_BOT]}

    def _user(self, user):
        name, email = USERS[user]
        is_bot = "-bot@" in email
        shown = {"delivery_email": email} if self.emails_visible or is_bot else {}
        return shown | {
            "user_id": user,
            "full_name": name,
            "email": email if is_bot else f"user{user}@zulip.example.org",
            "is_bot": is_bot,
            "is_active": True,
            "date_joined": self.joined,
        }

    def _post_register(self, event_types, fetch_event_types=None, apply_markdown="false"):
        queue_id = secrets.token_hex(8).translate(str.maketrans("abcdef", "123456"))
        self.queues[queue_id] = Queue(json.loads(event_types), json.loads(apply_markdown))
        self.changed.notify_all()
        limits = {
            "max_message_length": self.message_length,
            "max_stream_name_length": NAME_LENGTH,
            "max_topic_length": NAME_LENGTH,
            "realm_allow_message_editing": self.may_edit,
            "realm_message_content_edit_limit_seconds": self.edit_seconds,
            "realm_message_content_delete_limit_seconds": self.delete_seconds,
        }
        groups = {"realm_user_groups": [{"id": NOBODY, "name": "role:nobody"}]}
        wanted = json.loads(fetch_event_types or event_types)
        return {
            "queue_id": queue_id,
            "last_event_id": -1,
            **(limits if "realm" in wanted else {}),
            **(groups if "realm_user_groups" in wanted else {}),
        }

    def _queue(self, queue_id):
        if queue_id not in self.queues:
            raise ApiError("Ungültige Warteschlange", "BAD_EVENT_QUEUE_ID", queue_id=queue_id)
        return self.queues[queue_id]

    def _get_events(self, queue_id, last_event_id, dont_block="false"):
        queue, last = self._queue(queue_id), int(last_event_id)
        if last >= queue.next_id:
            raise ApiError(f"Event {last} was not in this queue")
        queue.events = [event for event in queue.events if event["id"] > last]
        if not json.loads(dont_block) and not self.changed.wait_for(
            lambda: queue.events or queue_id not in self.queues or not self.reachable,
            self.heartbeat,
        ):
            queue.add({"type": "heartbeat"})
        return {"events": list(self._queue(queue_id).events), "queue_id": queue_id}

    def _delete_events(self, queue_id):
        self._queue(queue_id)
        del self.queues[queue_id]
        self.changed.notify_all()
        return {}

    def _get_messages(
        self,
        anchor,
        num_before,
        num_after,
        include_anchor="true",
        narrow="[]",
        apply_markdown="true",
    ):
        seen = [each for each in self.history.values() if BOT in each.readers]
        for term in json.loads(narrow):
            assert term["operator"] == "sender"
            seen = [each for each in seen if each.sender == term["operand"]]
        anchor = 10**16 if anchor == "newest" else int(anchor)
        earlier = [each for each in seen if each.id < anchor][::-1][: int(num_before)][::-1]
        at = [each for each in seen if each.id == anchor and json.loads(include_anchor)]
        later = [each for each in seen if each.id > anchor]
        # Fewer than were asked for, so that a client that does not page loses messages.
        page = later[: min(int(num_after), 50)]
        return {
            "messages": [_json(each, json.loads(apply_markdown)) for each in earlier + at + page],
            "found_newest": len(page) == len(later),
        }

    def _post_messages(self, type, to, content, topic=""):
        if type in ("private", "direct"):
            return {"id": self.add_message(BOT, None, "", content, json.loads(to)).id}
        stream = next((each for each in self.streams if str(each.id) == to), None)
        if stream is None or stream.archived:
            raise ApiError(f"Channel with ID '{to}' does not exist", "STREAM_DOES_NOT_EXIST")
        if stream.private and BOT not in stream.subscribers:
            raise ApiError(f"Not authorized to send to channel '{stream.name}'")
        if re.search(r"@\*\*(all|everyone|stream|channel|topic)\*\*", content):
            raise ApiError("You may not use wildcards", "STREAM_WILDCARD_MENTION_NOT_ALLOWED")
        _check_name(topic)
        return {"id": self.add_message(BOT, stream, topic, content).id}

    def _own_message(self, message_id, is_allowed, seconds):
        if message_id not in self.history or not self.history[message_id].from_bot:
            raise ApiError("Invalid message(s)")
        if not is_allowed:
            raise ApiError("Your organization does not allow this")
        if seconds and self.clock() - self.history[message_id].time > seconds:
            raise ApiError("The time limit for this message has passed")
        return self.history[message_id]

    def _patch_message(self, message_id, content):
        self.change_message(
            self._own_message(message_id, self.may_edit, self.edit_seconds), content
        )
        return {}

    def _delete_message(self, message_id):
        del self.history[self._own_message(message_id, self.may_delete, self.delete_seconds).id]
        self.changed.notify_all()
        return {}

    def _post_message_reactions(self, message_id, emoji_name, emoji_code, reaction_type):
        self.add_reaction(self.history[message_id], BOT, emoji_name, emoji_code)
        return {}

    def _post_user_uploads(self, filename, content):
        url = self.add_upload(filename, content)
        return {"uri": url, "url": url, "filename": filename}

    def _get_upload(self, path):
        if path not in self.uploads:
            raise ApiError("Invalid upload", status=404)
        return {"url": f"/user_uploads/temporary/{quote(path)}"}

    def _visible_stream(self, stream_id):
        found = next((each for each in self.streams if each.id == stream_id), None)
        if not found or (found.private and BOT not in {*found.subscribers, *found.administrators}):
            raise ApiError("Invalid channel ID")
        return found

    def _get_stream(self, stream_id):
        stream = self._visible_stream(stream_id)
        return {
            "stream": {
                "stream_id": stream.id,
                "name": stream.name,
                "description": stream.description,
                "rendered_description": stream.description,
                "is_archived": stream.archived,
                "invite_only": stream.private,
                "is_web_public": False,
                "history_public_to_subscribers": True,
                "is_announcement_only": False,
                "is_recently_active": True,
                "stream_post_policy": 1,
                "subscriber_count": len(stream.subscribers),
                "date_created": 0,
                "can_subscribe_group": stream.may_subscribe,
                "can_add_subscribers_group": NOBODY,
                "can_remove_subscribers_group": NOBODY,
                **dict.fromkeys(["creator_id", "folder_id", "first_message_id"]),
                **dict.fromkeys(["message_retention_days", "stream_weekly_traffic"]),
            }
        }

    def _get_stream_members(self, stream_id):
        return {"subscribers": sorted(self._visible_stream(stream_id).subscribers)}

    def _patch_stream(self, stream_id, new_name):
        stream = self._visible_stream(stream_id)
        if BOT not in stream.administrators or self.stream(new_name):
            raise ApiError("You cannot give this channel that name.")
        stream.name = new_name
        return {}

    def _get_get_stream_id(self, stream):
        found = self.stream(stream)
        if found is None or (found.private and BOT not in found.subscribers):
            raise ApiError(f"Invalid channel name '{stream}'")
        return {"stream_id": found.id}

    def _get_users_me_subscriptions(self):
        return {
            "subscriptions": [
                {
                    "stream_id": each.id,
                    "name": each.name,
                    "description": each.description,
                    "invite_only": each.private,
                }
                for each in self.streams
                if BOT in each.subscribers and not each.archived
            ]
        }

    def _post_users_me_subscriptions(
        self, subscriptions, principals=f"[{BOT}]", invite_only="false", **options
    ):
        for wanted in json.loads(subscriptions):
            name, people = wanted["name"].strip(), json.loads(principals)
            _check_name(name)
            if not 0 < len(name) <= NAME_LENGTH:
                raise ApiError("Channel name is empty or too long")
            if stream := self.stream(name):
                if stream.archived or (stream.private and BOT not in stream.subscribers):
                    raise ApiError(f"Unable to access channel ({name}).")
                stream.subscribers.update(people)
            elif self.may_create_streams:
                about = wanted.get("description", "")
                stream = self.add_stream(name, about, json.loads(invite_only), people)
                group = json.loads(options.get("can_administer_channel_group", "{}"))
                stream.administrators = tuple(group.get("direct_members", [BOT]))
                self.add_message(NOTIFICATION_BOT, stream, "channel events", f"/created: {about}")
            else:
                raise ApiError("Insufficient permission")
        return {}


def _check_name(name):
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Cn") for letter in name):
        raise ApiError("Invalid character in name")


def _json(message, rendered):
    if message.stream:
        where = {"type": "stream", "stream_id": message.stream.id}
        where["display_recipient"] = message.stream.name
    else:
        where = {"type": "private", "display_recipient": [{"id": each} for each in message.readers]}
    return where | {
        "id": message.id,
        "sender_id": message.sender,
        "sender_full_name": USERS[message.sender][0],
        "sender_email": USERS[message.sender][1],
        "sender_realm_str": "zulipinternal" if message.sender == NOTIFICATION_BOT else "example",
        "subject": message.topic,
        "content": f"<p>{message.content}</p>" if rendered else message.content,
        "timestamp": int(message.time),
        "reactions": list(message.reactions),
    }
