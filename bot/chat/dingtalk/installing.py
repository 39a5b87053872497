"""How to create the DingTalk application."""


def steps() -> list[str]:
    return [
        "At https://open-dev.dingtalk.com, create an internal application with the Robot "
        "capability in Stream mode, grant qyapi_robot_sendmsg, and publish a version.",
        "Set DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET, from its Credentials page.",
        "Add the robot to each group.",
    ]
