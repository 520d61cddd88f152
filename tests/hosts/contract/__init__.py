"""What every host in the registry must do. A new host is tested here as soon as it is listed there."""
