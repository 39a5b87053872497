# Paste this at https://api.slack.com/apps > Create New App > From a manifest. See docs/slack.md.
display_information:
  name: Intent Anchors
  description: Turns decisions made in chat into 24-hour tags for coding agents. Keeps no message text.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: false
  bot_user:
    display_name: anchors
    always_online: false
  slash_commands:
    - command: /anchors
      description: See and correct the decisions caught in your channels
      usage_hint: status [branch] | verify branch | help
      should_escape: false
oauth_config:
  scopes:
    bot:
      - channels:history  # hear, and catch up on, the public channels that it was invited to
      - channels:read     # their names and topics, and which of them a caller belongs to
      - groups:history    # the same two for private channels, and to notice
      - groups:read       #   that a public channel was made private
      - chat:write        # reply to a speaker alone, post the digest, and announce a standing rule
      - commands          # /anchors
      - reactions:read    # a thumbs-up accepts a proposal
      - reactions:write   # the anchor mark; not needed with [slack] reaction = false
      - users:read        # tell members from guests and external people; no email addresses
settings:
  socket_mode_enabled: true
  token_rotation_enabled: false
  org_deploy_enabled: false
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - message.channels
      - message.groups
      - reaction_added
      # App Home is drawn when it is opened, and again for someone who leaves a channel.
      - app_home_opened
      - member_left_channel
      # Each of these can change which channels are watched, or who reads them.
      - member_joined_channel
      - channel_left
      - channel_rename
      - channel_archive
      - channel_unarchive
      - channel_deleted
      - channel_id_changed
      - channel_shared
      - channel_unshared
      - group_left
      - group_rename
      - group_archive
      - group_unarchive
      - group_deleted
