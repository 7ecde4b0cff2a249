#pragma once

int tag_of(int customer);
